package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.Conflict;
import io.giveway.clustering.Resolution;
import io.giveway.clustering.WriteRefusedException;
import io.giveway.clustering.internal.state.PlanOwners;
import io.giveway.clustering.internal.table.ConflictHooks;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.exception.HoodieIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the strategy about each plan that a write touches, and leaves the reject markers. */
public record PlanConflicts(GuardedTable table, Supplier<ConflictHooks> strategy) {
  private static final Logger LOG = LoggerFactory.getLogger(PlanConflicts.class);

  private record Overlap(Plan pending, String write, Set<HoodieFileGroupId> fileGroups)
      implements Conflict {
    @Override
    public String plan() {
      return pending.id();
    }

    @Override
    public boolean running() {
      return pending.isInflight();
    }
  }

  /** Rejects every plan that the write touches, or else throws and rejects none. */
  public void settle(Timeline now, String write, Predicate<HoodieFileGroupId> touched) {
    List<Overlap> overlaps =
        now.plans().stream()
            .map(plan -> new Overlap(plan, write, Set.copyOf(plan.overlap(touched))))
            .filter(overlap -> !overlap.fileGroups().isEmpty())
            .toList();
    for (Overlap overlap : overlaps) {
      if (strategy.get().resolve(overlap) == Resolution.WRITE_FAILS
          && canCommit(now, overlap.pending())) {
        throw new WriteRefusedException(
            "Write %s touches %s of clustering plan %s, which %s protects, so nothing was written. Write again once the plan has ended, or remove the plan with HoodieClusteringJob --mode purge_pending_instant --instant-time %s."
                .formatted(
                    write,
                    Plan.describe(overlap.fileGroups()),
                    overlap.plan(),
                    table.config().getClusteringUpdatesStrategyClass(),
                    overlap.plan()));
      }
    }
    for (Overlap overlap : overlaps) {
      try {
        table.markers().leave(overlap.pending(), write, overlap.fileGroups());
      } catch (HoodieIOException e) {
        LOG.warn(
            "{}: write {} cannot leave a reject marker for plan {}; the plan's gate will find the conflict",
            table.config().getBasePath(),
            write,
            overlap.plan(),
            e);
      }
    }
  }

  private boolean canCommit(Timeline now, Plan plan) {
    return table.markers().find(plan.id()).isEmpty()
        && table
            .owners()
            .find(plan.id())
            .map(PlanOwners.Owner::alive)
            .orElseGet(() -> !table.isOverdue(now, plan));
  }
}
