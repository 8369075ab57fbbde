package io.giveway.clustering.internal.guard;

import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.RejectMarker;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.exceptions.StaleWriteException;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.List;
import java.util.Set;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the plans that a write has rejected off Hudi's timeline before the write commits. Stock
 * Hudi's clustering ignores reject markers, and would commit such a plan over the write.
 */
record PlanWithdrawal(GuardedTable table, String write, Set<HoodieFileGroupId> touched) {
  private static final Logger LOG = LoggerFactory.getLogger(PlanWithdrawal.class);

  /** Call under the lock. Skips a plan with a live owner, whose tasks are still writing. */
  void run(Timeline now) {
    for (Plan plan : now.plans()) {
      if (plan.overlap(touched::contains).isEmpty()
          || now.find(plan.id()).isEmpty()
          || (plan.isInflight() && table.owners().isAlive(plan.id()))) {
        continue;
      }
      try {
        withdraw(now, plan);
      } catch (StaleWriteException e) {
        throw e;
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        LOG.warn(
            "{}: write {} cannot take plan {} off the timeline. Giveway's jobs will not commit the plan; do not run it with stock Hudi.",
            table.config().getBasePath(),
            write,
            plan.id(),
            e);
      }
      // Hudi commits with this meta client, and would otherwise look for the plan's file.
      now.metaClient().reloadActiveTimeline();
    }
  }

  private void withdraw(Timeline now, Plan plan) {
    Set<HoodieFileGroupId> overlap = plan.overlap(touched::contains);
    List<RejectMarker> markers = table.markers().of(plan.id());
    PlanOutcome outcome =
        markers.isEmpty()
            ? PlanOutcome.gaveWay(plan.id(), write, "touched " + Plan.describe(overlap))
            : PlanOutcome.gaveWay(plan.id(), markers.get(0));
    table.confirmLock();
    // A plan that has ever run may have written files, which need a rollback.
    if (!plan.isInflight() && markers.stream().noneMatch(RejectMarker::isOfRunningPlan)) {
      table.history().record(outcome);
      if (now.withdrawn().add(plan)) {
        return;
      }
    }
    if (new Rollbacks(table).removePlan(table.timeline(), plan, outcome).kind()
        == PlanOutcome.Kind.COMMITTED) {
      throw new StaleWriteException(write, overlap, "has been replaced since its input was read");
    }
  }
}
