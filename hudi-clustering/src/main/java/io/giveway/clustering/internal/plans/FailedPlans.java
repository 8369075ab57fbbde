package io.giveway.clustering.internal.plans;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.util.Failures;
import java.util.Collection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports clustering failures: in the log, and in the history that {@code status} reads. */
public final class FailedPlans {
  private static final Logger LOG = LoggerFactory.getLogger(FailedPlans.class);

  private FailedPlans() {}

  /**
   * Logs and records a failure that happened before there was a plan, under an unused instant time.
   *
   * @param partitions the affected partitions; empty if the planning of a round failed
   */
  public static PlanOutcome record(
      GuardedTable table, Collection<String> partitions, Throwable failure) {
    String where =
        partitions.isEmpty()
            ? ""
            : "in partition '%s': ".formatted(String.join("', '", partitions));

    PlanOutcome outcome =
        PlanOutcome.of(
            HudiActions.unusedInstantTime(),
            PlanOutcome.Kind.FAILED,
            where + Failures.describe(failure));
    LOG.error("{}: {}", table.config().getBasePath(), outcome.line(), failure);
    record(table, partitions, outcome);
    return outcome;
  }

  /** Records the failure of a plan. The caller has logged it. */
  static void record(GuardedTable table, Collection<String> partitions, PlanOutcome outcome) {
    Setback.FAILED_PLAN.report(outcome.line());
    table.history().recordFailure(outcome, partitions);
  }
}
