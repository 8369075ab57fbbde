package io.giveway.clustering.internal.plans;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.util.Failures;
import java.util.Collection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a failure of clustering known: to the log with its trace, and to {@code status}. */
public final class FailedPlans {
  private static final Logger LOG = LoggerFactory.getLogger(FailedPlans.class);

  private FailedPlans() {}

  /**
   * For work that failed before it had a plan. It gets an instant time that no plan has.
   *
   * @param partitions those that it was about; none if it was the planning of a round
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

  /** For a plan whose failure has been logged. */
  static void record(GuardedTable table, Collection<String> partitions, PlanOutcome outcome) {
    Setback.FAILED_PLAN.report(outcome.line());
    table.history().recordFailure(outcome, partitions);
  }
}
