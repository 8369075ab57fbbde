package io.giveway.table.internal.metadata;

import io.giveway.table.internal.runtime.FileCache;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.hudi.avro.model.HoodieCleanPartitionMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.StoragePath;

/**
 * Caches the files and column ranges of a table's partitions between commits. Each lookup passes a
 * timeline. New commits and cleans on it are applied to the cache; any other change clears it.
 */
public final class KnownFiles {

  /** The approximate heap size of one file name or one column range. */
  private static final long ENTRY_BYTES = 250;

  private static final String PENDING = "";
  private static final Set<String> COMMITS =
      Set.of(
          HoodieTimeline.COMMIT_ACTION,
          HoodieTimeline.DELTA_COMMIT_ACTION,
          HoodieTimeline.REPLACE_COMMIT_ACTION);

  /** The completion time of each instant on the timeline of the latest lookup. */
  private Map<String, String> seen = Map.of();

  private final Map<String, Map<String, Long>> sizes = new HashMap<>();
  private final Map<String, FileRanges> ranges = new HashMap<>();

  private KnownFiles() {}

  public static KnownFiles of(HoodieTableMetaClient table) {
    return FileCache.get().add(cacheKey(table.getBasePath()), new KnownFiles(), 0);
  }

  /** Clears the table's cache after a failure, whose cause may not show on the timeline. */
  public static void forget(String table) {
    FileCache.get().remove(cacheKey(new StoragePath(table)));
  }

  /**
   * Returns the sizes of each partition's files, by name. Includes the files of every commit on the
   * table's timeline, and possibly of later commits.
   *
   * @param read asks the metadata table about the partitions that are not known
   */
  public synchronized Map<String, Map<String, Long>> files(
      HoodieTableMetaClient table,
      Collection<String> partitions,
      Function<List<String>, Map<String, Map<String, Long>>> read) {
    follow(table.getActiveTimeline());
    List<String> unknown = partitions.stream().filter(name -> !sizes.containsKey(name)).toList();
    if (!unknown.isEmpty()) {
      Map<String, Map<String, Long>> found = read.apply(unknown);
      unknown.forEach(name -> sizes.put(name, new HashMap<>(found.getOrDefault(name, Map.of()))));
    }
    Map<String, Map<String, Long>> answer = new HashMap<>();
    partitions.forEach(name -> answer.put(name, Map.copyOf(sizes.getOrDefault(name, Map.of()))));
    FileCache.get().resize(cacheKey(table.getBasePath()), ENTRY_BYTES * entries());
    return answer;
  }

  /** Returns a partition's cached ranges. Call it under the table lock, after {@link #files}. */
  synchronized FileRanges ranges(String partition) {
    return ranges.computeIfAbsent(partition, name -> new FileRanges());
  }

  private void follow(HoodieActiveTimeline timeline) {
    Map<String, String> now = new HashMap<>();
    List<HoodieInstant> added = new ArrayList<>();
    for (HoodieInstant instant : timeline.getInstants()) {
      // A savepoint has the time of its commit.
      boolean savepoint = instant.getAction().equals(HoodieTimeline.SAVEPOINT_ACTION);
      String id = instant.requestedTime() + (savepoint ? instant.getAction() : "");
      now.put(id, instant.isCompleted() ? instant.getCompletionTime() : PENDING);
      if (instant.isCompleted() && seen.getOrDefault(id, PENDING).equals(PENDING)) {
        added.add(instant);
      }
    }
    // Hudi archives the oldest first. If all instants seen last time are active, none was missed.
    boolean whole =
        !seen.isEmpty()
            && seen.entrySet().stream()
                .allMatch(
                    old ->
                        old.getValue().equals(PENDING)
                            ? now.containsKey(old.getKey())
                            : old.getValue().equals(now.get(old.getKey())));
    seen = Map.of(); // In case the rest throws.
    if (!whole
        || Threshold.KNOWN_ENTRIES.isPassedBy(entries())
        || !apply(timeline, added)) { // guard: known-files
      sizes.clear();
      ranges.clear();
    }
    seen = now;
  }

  /** Applies the instants. Returns false unless all are commits or cleans that can be read. */
  private boolean apply(HoodieActiveTimeline timeline, List<HoodieInstant> added) {
    added.sort(Comparator.comparing(HoodieInstant::getCompletionTime));
    try {
      for (HoodieInstant instant : added) {
        if (COMMITS.contains(instant.getAction())) {
          Timeline.metadata(timeline, instant).getWriteStats().forEach(this::add);
        } else if (instant.getAction().equals(HoodieTimeline.CLEAN_ACTION)
            && !timeline.isEmpty(instant)) {
          timeline.readCleanMetadata(instant).getPartitionMetadata().forEach(this::remove);
        } else {
          return false;
        }
      }
      return true;
    } catch (IOException | HoodieIOException archivedMeanwhile) {
      return false;
    }
  }

  private void add(HoodieWriteStat stat) {
    Map<String, Long> files = sizes.get(stat.getPartitionPath());
    if (files != null && stat.getPath() != null) {
      files.merge(new StoragePath(stat.getPath()).getName(), stat.getFileSizeInBytes(), Math::max);
    }
  }

  private void remove(String partition, HoodieCleanPartitionMetadata clean) {
    Map<String, Long> files = sizes.get(partition);
    if (files != null) {
      clean.getDeletePathPatterns().forEach(files::remove);
    }
  }

  private int entries() {
    return sizes.values().stream().mapToInt(Map::size).sum()
        + ranges.values().stream().mapToInt(FileRanges::size).sum();
  }

  private static FileCache.Key<KnownFiles> cacheKey(StoragePath table) {
    return new FileCache.Key<>(KnownFiles.class, table, "");
  }
}
