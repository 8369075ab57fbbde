package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.ClusteringRejectedException;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.RejectMarker;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.storage.StoragePath;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a plan may commit. Its answers are final only under the table lock; outside the
 * lock they are early warnings.
 *
 * <p>It needs nothing from whoever scheduled the plan. A write that is older than the plan and
 * completed before the plan started running is in the plan's output, provided that the plan lists
 * its files. No other write may have touched the plan's file groups.
 */
public final class CommitGate {
  private final GuardedTable table;
  private final Plan plan;
  private final Set<HoodieFileGroupId> groups;
  private final Set<String> cleared;
  private final List<String> pendingAtStart;
  private final HoodieTableVersion version;

  /** Creates the gate. {@code start} must have been read before the plan started running. */
  public CommitGate(GuardedTable table, Plan plan, Timeline start) {
    this.table = table;
    this.plan = plan;
    this.groups = plan.fileGroups();
    this.version = start.version();
    this.cleared =
        start.completed().stream()
            .filter(this::isOlder)
            .map(HoodieInstant::requestedTime)
            .collect(Collectors.toCollection(HashSet::new));
    this.pendingAtStart = start.pendingWrites().stream().map(HoodieInstant::requestedTime).toList();
  }

  /** Returns a cheap early verdict, without calling the strategy or listing the table's files. */
  public Verdict precheck(Timeline now) {
    return verdict(rejection(now), now);
  }

  /** Returns the final verdict. The caller holds the lock. */
  public Verdict decide(Timeline now) {
    Verdict verdict = verdict(objection(now), now);
    return verdict instanceof Verdict.Commit
        ? changedFiles(now).<Verdict>map(Verdict.GiveWay::new).orElse(verdict)
        : verdict;
  }

  private Verdict verdict(Optional<PlanOutcome> rejection, Timeline now) {
    return rejection
        .<Verdict>map(Verdict.GiveWay::new)
        .or(() -> awaited(now).map(Verdict.Wait::new))
        .orElseGet(Verdict.Commit::new);
  }

  /** Runs the strategy's {@code validateClustering}, then the checks that no strategy can skip. */
  public Optional<PlanOutcome> objection(Timeline now) {
    try {
      table.hooks(now).validateClustering(plan.id());
    } catch (ClusteringRejectedException e) {
      Optional<String> write = table.markers().find(plan.id()).flatMap(RejectMarker::write);
      return Optional.of(
          new PlanOutcome(
              plan.id(), PlanOutcome.Kind.GAVE_WAY, write, String.valueOf(e.getMessage())));
    }
    return rejection(now);
  }

  /** Returns why the plan can never commit, if its reject markers or the timeline show a reason. */
  public Optional<PlanOutcome> rejection(Timeline now) {
    String id = plan.id();
    Optional<RejectMarker> marker = table.markers().find(id);
    if (marker.isPresent()) { // guard: marker
      return Optional.of(PlanOutcome.gaveWay(id, marker.get()));
    }
    if (now.plan(id).isEmpty() || now.hasRollbackOf(id)) { // guard: rolled-back
      return Optional.of(
          PlanOutcome.of(id, PlanOutcome.Kind.GAVE_WAY, "another process rolled it back"));
    }
    if (now.version() != version) {
      return Optional.of(
          PlanOutcome.of(id, PlanOutcome.Kind.GAVE_WAY, "a write changed the table's version"));
    }
    for (HoodieInstant write : now.completed()) {
      String time = write.requestedTime();
      if (!cleared.contains(time)) { // guard: later-writes
        Set<HoodieFileGroupId> both = plan.overlap(Timeline.touched(now.metadata(write))::contains);
        if (!both.isEmpty()) {
          return Optional.of(PlanOutcome.gaveWay(id, time, "touched " + Plan.describe(both)));
        }
        cleared.add(time);
      }
    }
    return pendingAtStart.stream()
        .filter(write -> !cleared.contains(write) && isUnaccountedFor(now, write))
        .findFirst()
        .map(write -> PlanOutcome.gaveWay(id, write, "was archived before it could be checked"));
  }

  /** Returns a pending write that could still touch the plan, whether or not it is alive. */
  private Optional<String> awaited(Timeline now) {
    for (HoodieInstant write : now.pendingWrites()) {
      boolean awaited = false;
      if (isOlder(write)) { // guard: older-write
        awaited = true; // The write does not know of the plan, and may insert into its files.
      }
      if (Timeline.replaces(write)) { // guard: overwrite
        awaited = true; // The write says what it replaces only when it commits.
      }
      if (!keepsOff(now, write)) { // guard: undeclared-write
        awaited = true;
      }
      if (awaited) {
        return Optional.of(write.requestedTime());
      }
    }
    return Optional.empty();
  }

  /** Returns a reason to give way if a file group's files differ from those that the plan lists. */
  public Optional<PlanOutcome> changedFiles(Timeline now) {
    Map<HoodieFileGroupId, FileSlice> current = table.slices(now, plan.partitions());
    for (HoodieSliceInfo planned : plan.slices()) {
      HoodieFileGroupId group =
          new HoodieFileGroupId(planned.getPartitionPath(), planned.getFileId());
      if (!names(planned).equals(names(current.get(group)))) { // guard: changed-files
        return Optional.of(
            PlanOutcome.of(
                plan.id(),
                PlanOutcome.Kind.GAVE_WAY,
                Plan.describe(Set.of(group)) + " has changed since it was planned"));
      }
    }
    return Optional.empty();
  }

  private boolean keepsOff(Timeline now, HoodieInstant write) {
    return now.declared(write).filter(updates -> Collections.disjoint(updates, groups)).isPresent();
  }

  private boolean isOlder(HoodieInstant write) {
    return write.requestedTime().compareTo(plan.id()) < 0;
  }

  private static boolean isUnaccountedFor(Timeline now, String write) {
    return now.find(write).isEmpty() && now.mayBeArchived(write) && !now.hasRollbackOf(write);
  }

  private static Set<String> names(HoodieSliceInfo slice) {
    return Stream.concat(
            Stream.ofNullable(slice.getDataFilePath()), slice.getDeltaFilePaths().stream())
        .filter(path -> !path.isEmpty())
        .map(path -> new StoragePath(path).getName())
        .collect(Collectors.toSet());
  }

  private static Set<String> names(@Nullable FileSlice slice) {
    if (slice == null) {
      return Set.of();
    }
    return Stream.concat(
            slice.getBaseFile().toJavaOptional().stream().map(HoodieBaseFile::getFileName),
            slice.getLogFiles().map(HoodieLogFile::getFileName))
        .collect(Collectors.toSet());
  }
}
