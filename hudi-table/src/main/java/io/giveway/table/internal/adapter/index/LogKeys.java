package io.giveway.table.internal.adapter.index;

import io.giveway.table.internal.runtime.FileCache;
import io.giveway.table.internal.shim.TaskValues;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.util.Lazy;
import scala.Tuple2;

/**
 * Corrects the locations of record keys by reading the log files of some partitions. An index that
 * reads only base files goes wrong in two ways:
 *
 * <ul>
 *   <li>A deleted key is written again while a compaction is pending. The row goes to a log file,
 *       and the compaction drops the key from the base file. The index then finds no row.
 *   <li>A deleted key is inserted into another file group. The index then finds two rows.
 * </ul>
 */
public final class LogKeys {
  /** The keys that a log file has and its base file lacks. Nearly always there are none. */
  private record ExtraKeys(List<String> keys) {}

  private final HoodieTable<?, ?, ?, ?> table;
  private final Map<HoodieFileGroupId, FileSlice> slices = new HashMap<>();
  private final Lazy<SliceKeys> reader;

  public LogKeys(HoodieTable<?, ?, ?, ?> table, Collection<String> partitions) {
    this.table = table;
    Optional<String> latest =
        table
            .getMetaClient()
            .getCommitsAndCompactionTimeline()
            .filterCompletedAndCompactionInstants()
            .lastInstant()
            .toJavaOptional()
            .map(HoodieInstant::requestedTime);
    this.reader = Lazy.lazily(() -> new SliceKeys(table, latest.orElseThrow()));
    if (latest.isPresent()) {
      table.getHoodieView().loadPartitions(List.copyOf(partitions));
      partitions.stream()
          .flatMap(
              partition ->
                  table.getSliceView().getLatestMergedFileSlicesBeforeOrOn(partition, latest.get()))
          .filter(slice -> slice.hasLogFiles() && slice.getBaseFile().isPresent())
          .forEach(slice -> slices.put(slice.getFileGroupId(), slice));
    }
  }

  boolean isEmpty() {
    return slices.isEmpty();
  }

  /**
   * Returns the correct locations of the keys that the base files alone may locate wrongly.
   *
   * @param found the base file locations of keys. Must include all keys that are in several files.
   */
  public Map<HoodieKey, List<HoodieRecordLocation>> corrections(
      Map<HoodieKey, List<HoodieRecordLocation>> found,
      Map<HoodieKey, HoodieRecordLocation> onlyInLogs) {
    Map<HoodieKey, List<HoodieRecordLocation>> doubtful = new HashMap<>();
    Map<HoodieFileGroupId, Set<String>> wanted = new HashMap<>();
    found.forEach(
        (key, places) -> {
          if (places.size() > 1 || onlyInLogs.containsKey(key)) {
            doubtful.put(key, places);
            places.stream()
                .map(place -> group(key, place))
                .filter(slices::containsKey)
                .forEach(
                    group ->
                        wanted
                            .computeIfAbsent(group, unused -> new HashSet<>())
                            .add(key.getRecordKey()));
          }
        });
    Map<HoodieFileGroupId, Set<String>> live = live(wanted);
    Map<HoodieKey, List<HoodieRecordLocation>> fixed = new HashMap<>();
    onlyInLogs.forEach((key, place) -> fixed.put(key, new ArrayList<>(List.of(place))));
    doubtful.forEach(
        (key, places) -> {
          List<HoodieRecordLocation> kept = fixed.computeIfAbsent(key, unused -> new ArrayList<>());
          places.stream()
              .filter(
                  place ->
                      live.getOrDefault(group(key, place), Set.of(key.getRecordKey()))
                          .contains(key.getRecordKey()))
              .forEach(kept::add);
          if (kept.isEmpty()) {
            kept.add(places.get(0));
          }
        });
    return fixed;
  }

  /** Returns the keys that have a row in a file slice, but none in its base file. */
  public Map<HoodieKey, HoodieRecordLocation> onlyInLogs() {
    Map<HoodieKey, HoodieRecordLocation> found = new HashMap<>();
    live(keysMissingFromBase())
        .forEach(
            (group, keys) -> {
              String base = slice(group).getBaseFile().get().getCommitTime();
              keys.forEach(
                  key ->
                      found.put(
                          new HoodieKey(key, group.getPartitionPath()),
                          new HoodieRecordLocation(base, group.getFileId())));
            });
    return found;
  }

  private Map<HoodieFileGroupId, Set<String>> keysMissingFromBase() {
    Map<HoodieFileGroupId, Set<String>> keys = new HashMap<>();
    BiConsumer<FileSlice, List<String>> collect =
        (slice, some) ->
            some.forEach(
                key ->
                    keys.computeIfAbsent(slice.getFileGroupId(), group -> new HashSet<>())
                        .add(key));
    Map<HoodieFileGroupId, ArrayList<HoodieLogFile>> unread = new HashMap<>();
    for (FileSlice slice : slices.values()) {
      for (HoodieLogFile log : logsConcurrentWithCompaction(slice)) {
        ExtraKeys known = FileCache.get().find(cacheKey(slice, log)).orElse(null);
        if (known == null) {
          unread.computeIfAbsent(slice.getFileGroupId(), group -> new ArrayList<>()).add(log);
        } else {
          collect.accept(slice, known.keys());
        }
      }
    }
    inTasks(unread, SliceKeys::keysMissingFromBase)
        .forEach(
            (group, ofLogs) -> {
              for (int i = 0; i < ofLogs.size(); i++) {
                FileCache.get()
                    .add(
                        cacheKey(slice(group), Objects.requireNonNull(unread.get(group)).get(i)),
                        new ExtraKeys(ofLogs.get(i)),
                        100L * ofLogs.get(i).size());
                collect.accept(slice(group), ofLogs.get(i));
              }
            });
    return keys;
  }

  /** Returns the log files whose writes may have looked up keys before the base file existed. */
  private List<HoodieLogFile> logsConcurrentWithCompaction(FileSlice slice) {
    String base = slice.getBaseFile().get().getCommitTime();
    Optional<HoodieInstant> commit =
        table
            .getCompletedCommitsTimeline()
            .filter(instant -> instant.requestedTime().equals(base))
            .firstInstant()
            .toJavaOptional();
    // In table version 6 a log file has the instant of its base file, so it is always included.
    return slice
        .getLogFiles()
        .filter(log -> !log.isCDC())
        .filter(
            log ->
                commit
                    .map(
                        made ->
                            made.getAction().equals(HoodieTimeline.COMMIT_ACTION)
                                && log.getDeltaCommitTime().compareTo(made.getCompletionTime())
                                    <= 0)
                    .orElse(true))
        .toList();
  }

  private Map<HoodieFileGroupId, Set<String>> live(Map<HoodieFileGroupId, Set<String>> wanted) {
    Map<HoodieFileGroupId, Set<String>> live = new HashMap<>();
    inTasks(wanted, SliceKeys::live).forEach((group, keys) -> live.put(group, Set.copyOf(keys)));
    return live;
  }

  /** Reads one slice. */
  private interface Read<I, O> extends Serializable {
    O from(SliceKeys reader, FileSlice slice, I input) throws IOException;
  }

  @SuppressWarnings("unchecked") // Each task unpacks what was packed for it.
  private <I, O> Map<HoodieFileGroupId, O> inTasks(
      Map<HoodieFileGroupId, ? extends I> inputs, Read<I, O> read) {
    Map<HoodieFileGroupId, O> results = new HashMap<>();
    if (inputs.isEmpty()) {
      return results;
    }
    SliceKeys keys = reader.get();
    List<HoodieFileGroupId> groups = List.copyOf(inputs.keySet());
    List<O> done =
        table
            .getContext()
            .map(
                groups.stream()
                    .map(group -> TaskValues.pack(new Tuple2<>(slice(group), inputs.get(group))))
                    .toList(),
                packed -> {
                  Tuple2<FileSlice, I> task = TaskValues.unpack(packed, Tuple2.class);
                  return read.from(keys, task._1(), task._2());
                },
                groups.size());
    IntStream.range(0, groups.size()).forEach(i -> results.put(groups.get(i), done.get(i)));
    return results;
  }

  private FileSlice slice(HoodieFileGroupId group) {
    return Objects.requireNonNull(slices.get(group));
  }

  private static HoodieFileGroupId group(HoodieKey key, HoodieRecordLocation place) {
    return new HoodieFileGroupId(key.getPartitionPath(), place.getFileId());
  }

  /** In table version 6 a log file can grow, so its length is part of the cache key. */
  private static FileCache.Key<ExtraKeys> cacheKey(FileSlice slice, HoodieLogFile log) {
    return new FileCache.Key<>(
        ExtraKeys.class,
        log.getPath(),
        List.of(log.getFileSize(), slice.getBaseFile().get().getFileName()));
  }
}
