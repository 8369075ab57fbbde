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
 * Takes the plans that a write has rejected off Hudi's timeline before the write commits. Hudi's
 * own clustering reads no marker, and would commit such a plan over the write.
 */
final class PlanWithdrawal {
  private static final Logger LOG = LoggerFactory.getLogger(PlanWithdrawal.class);

  private final GuardedTable table;
  private final String write;
  private final Set<HoodieFileGroupId> touched;

  PlanWithdrawal(GuardedTable table, String write, Set<HoodieFileGroupId> touched) {
    this.table = table;
    this.write = write;
    this.touched = touched;
  }

  /** Under the lock. A plan with a live owner is left to it, because its tasks are writing. */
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
            "{}: write {} cannot take plan {} off the timeline. Giveway's jobs will not commit it; do not run it with Hudi's own.",
            table.config().getBasePath(),
            write,
            plan.id(),
            e);
      }
      // Hudi goes on to commit with this client, and would look for the plan's file.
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
    // One that has ever run may have files, and those need a rollback.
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
