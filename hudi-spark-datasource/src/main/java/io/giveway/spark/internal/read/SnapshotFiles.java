package io.giveway.spark.internal.read;

import com.google.common.collect.MapMaker;
import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.avro.model.HoodieCleanFileInfo;
import org.apache.hudi.avro.model.HoodieCleanerPlan;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CleanerUtils;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.util.Lazy;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.hudi.HoodieSqlCommonUtils;

/**
 * Refuses a query whose snapshot has lost files. Hudi reads the timeline when a DataFrame is
 * loaded, but lists a partition only when a query first needs it. A file that was deleted in
 * between is simply not listed, so its rows would be missing without an error.
 */
final class SnapshotFiles {
  private final HoodieFileIndex hudi;
  private final HoodieTableMetaClient table;
  private final HoodieTimeline loaded;
  private final HoodieTimeline commits;
  private final String asOf;
  private final Set<String> partitions = new HashSet<>();
  private final Map<HoodieFileGroupId, String> baseInstants = new HashMap<>();
  private final Lazy<Set<HoodieFileGroupId>> replaced = Lazy.lazily(this::readReplaced);

  /** Takes the slices that Hudi has listed for these filters, which it keeps for later queries. */
  SnapshotFiles(HoodieFileIndex hudi, List<Expression> partitionFilters) {
    this.hudi = hudi;
    this.table = hudi.metaClient();
    this.loaded = table.getActiveTimeline();
    this.commits = loaded.getCommitsTimeline().filterCompletedInstants();
    this.asOf =
        ScalaCollections.optional(
                hudi.options().get(DataSourceReadOptions.TIME_TRAVEL_AS_OF_INSTANT().key()))
            .map(HoodieSqlCommonUtils::formatQueryInstant)
            .orElseGet(() -> commits.lastInstant().map(HoodieInstant::requestedTime).orElse(""));
    for (var partition :
        ScalaCollections.list(
            hudi.prunePartitionsAndGetFileSlices(
                    ScalaCollections.seq(List.of()), ScalaCollections.seq(partitionFilters))
                ._2())) {
      ScalaCollections.optional(partition._1()).ifPresent(path -> partitions.add(path.getPath()));
      for (FileSlice slice : ScalaCollections.list(partition._2())) {
        baseInstants.put(slice.getFileGroupId(), slice.getBaseInstantTime());
      }
    }
  }

  /** Checks each partition once: a file that is deleted after its listing fails the scan anyway. */
  void requireAll() {
    Map<HoodieTimeline, Set<String>> bySnapshot =
        Registry.shared(SnapshotFiles.class, () -> new MapMaker().weakKeys().makeMap());
    Set<String> checked = bySnapshot.computeIfAbsent(loaded, key -> ConcurrentHashMap.newKeySet());
    if (commits.empty() || (!partitions.isEmpty() && checked.containsAll(partitions))) {
      return;
    }
    HoodieTimeline now = table.getActiveTimeline().reload();
    boolean lost =
        isUntraceable(now) || newCleans(now).stream().anyMatch(clean -> hurts(now, clean));
    if (lost) { // guard: snapshot-files
      throw refusal(table);
    }
    checked.addAll(partitions);
  }

  /** Runs a listing, which fails if a commit or a file of the metadata table is gone. */
  static <T> T listing(HoodieFileIndex hudi, Supplier<T> listing) {
    try {
      return listing.get();
    } catch (HoodieException e) {
      if (Failures.find(e, FileNotFoundException.class).isEmpty()) {
        throw e;
      }
      GivewayException refusal = refusal(hudi.metaClient());
      refusal.initCause(e);
      throw refusal;
    }
  }

  private static GivewayException refusal(HoodieTableMetaClient table) {
    return new GivewayException(
        "Files of %s were cleaned or removed after this DataFrame or table was loaded. Load it again, or run REFRESH TABLE. To keep snapshots longer, raise hoodie.clean.commits.retained on the writers."
            .formatted(table.getBasePath()));
  }

  /** Whether the snapshot's last commit was undone, or a later clean's plan is archived. */
  private boolean isUntraceable(HoodieTimeline now) {
    String last = commits.lastInstant().get().requestedTime();
    boolean isActive = now.getCommitsTimeline().containsInstant(last);
    List<HoodieInstant> cleans = newCleans(now);
    if (isActive
        && (cleans.isEmpty() || cleans.size() < now.getCleanerTimeline().countInstants())) {
      return false;
    }
    HoodieTimeline archive = table.getArchivedTimeline(last, false);
    return !(isActive || archive.containsInstant(last)) || !newCleans(archive).isEmpty();
  }

  private List<HoodieInstant> newCleans(HoodieTimeline timeline) {
    HoodieTimeline done = loaded.getCleanerTimeline().filterCompletedInstants();
    return timeline
        .getCleanerTimeline()
        .filter(clean -> !done.containsInstant(clean.requestedTime()))
        .getInstants();
  }

  /** Whether the clean deletes a file that the query needs. */
  private boolean hurts(HoodieTimeline now, HoodieInstant clean) {
    if (now.isEmpty(CleanerUtils.getCleanRequestInstant(table, clean))) {
      return false;
    }
    HoodieCleanerPlan plan = Uncheck.get(() -> CleanerUtils.getCleanerPlan(table, clean));
    // No filter can select a partition that was gone before the partitions were listed.
    Set<String> selected = new HashSet<>();
    if (plan.getPartitionsToBeDeleted() != null && !plan.getPartitionsToBeDeleted().isEmpty()) {
      selected.addAll(plan.getPartitionsToBeDeleted());
      ScalaCollections.list(hudi.getPartitionPaths(ScalaCollections.seq(List.of())))
          .forEach(partition -> selected.remove(partition.getPath()));
    }
    selected.addAll(partitions);
    return plan.getFilePathsToBeDeletedPerPartition().entrySet().stream()
        .filter(files -> selected.contains(files.getKey()))
        .anyMatch(
            files -> files.getValue().stream().anyMatch(file -> isNeeded(files.getKey(), file)));
  }

  /** The snapshot needs each file of its commits that it has neither rewritten nor replaced. */
  private boolean isNeeded(String partition, HoodieCleanFileInfo file) {
    if (Boolean.TRUE.equals(file.getIsBootstrapBaseFile())) {
      return false; // The plan also has the group's own file.
    }
    String name = FilenameUtils.getName(file.getFilePath());
    String written = FSUtils.getCommitTime(name);
    HoodieFileGroupId group = new HoodieFileGroupId(partition, FSUtils.getFileIdFromFileName(name));
    String base = baseInstants.getOrDefault(group, written);
    boolean rewritten = base.compareTo(written) > 0 && isInSnapshot(base);
    return isInSnapshot(written) && !rewritten && !replaced.get().contains(group);
  }

  private boolean isInSnapshot(String time) {
    return time.compareTo(asOf) <= 0
        && (commits.containsInstant(time)
            || (commits.isBeforeTimelineStarts(time) && !loaded.containsInstant(time)));
  }

  private Set<HoodieFileGroupId> readReplaced() {
    Set<HoodieFileGroupId> groups = new HashSet<>();
    commits
        .findInstantsBeforeOrEquals(asOf)
        .getInstantsAsStream()
        .filter(Timeline::replaces)
        .forEach(commit -> groups.addAll(Timeline.replaced(Timeline.metadata(commits, commit))));
    return groups;
  }
}
