package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.planning.RewriteTimeEstimator;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.rewrite.RewrittenFiles;
import io.giveway.clustering.internal.rewrite.SparkRewrite;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.service.Counters.Counter;
import io.giveway.table.internal.timeline.Plan;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Runs a stream's plans, and updates their metrics. */
final class StreamPlanRunner {

  private final BooleanSupplier aborted;
  private final Counters counters;
  private final RewriteTimeEstimator estimator = new RewriteTimeEstimator();

  StreamPlanRunner(BooleanSupplier aborted, Counters counters) {
    this.aborted = aborted;
    this.counters = counters;
  }

  RewriteTimeEstimator estimator() {
    return estimator;
  }

  RoundRunner rounds(GuardedTable table) {
    return new RoundRunner(table, plan -> run(table, plan), aborted, observer(table));
  }

  /**
   * Updates the metrics of a catch-up round. A prepared group counts as rewritten once its plan has
   * run or the group is dropped.
   */
  private RoundObserver observer(GuardedTable table) {
    return new RoundObserver() {
      @Override
      public void holding(int groups, long rowsBehind) {
        counters.set(Counter.GROUPS_PREPARING, groups);
        counters.set(Counter.ROWS_BEHIND, rowsBehind);
      }

      @Override
      public void fellBack() {
        counters.add(Counter.CATCH_UP_FALLBACKS);
      }

      @Override
      public void wasted(long bytes) {
        counters.add(Counter.BYTES_REWRITTEN, bytes);
        counters.add(Counter.BYTES_WASTED, bytes);
      }

      @Override
      public void ended(Optional<Plan> started, PlanOutcome outcome) {
        count(started, outcome);
      }

      @Override
      public void awaiting(String write) {
        PlanRunner.reapIfDead(table, write);
      }
    };
  }

  private PlanOutcome run(GuardedTable table, String id) {
    AtomicReference<Optional<Plan>> started = new AtomicReference<>(Optional.empty());
    PlanOutcome outcome =
        PlanRunner.inWriter(
                table,
                plan ->
                    new SparkRewrite(table, plan) {
                      @Override
                      public RewrittenFiles write() {
                        started.set(Optional.of(plan));
                        Instant began = Instant.now();
                        RewrittenFiles files = super.write();
                        estimator.record(plan.bytes(), Duration.between(began, Instant.now()));
                        counters.add(Counter.PLANS_SORTED_BY_COLUMN, sortedByColumn() ? 1 : 0);
                        return files;
                      }
                    })
            .run(id, aborted);
    count(Objects.requireNonNull(started.get()), outcome);
    return outcome;
  }

  private void count(Optional<Plan> started, PlanOutcome outcome) {
    boolean committed = outcome.kind() == PlanOutcome.Kind.COMMITTED;
    started.ifPresent(
        plan -> {
          counters.add(Counter.BYTES_REWRITTEN, plan.bytes());
          counters.add(Counter.BYTES_WASTED, committed ? 0 : plan.bytes());
          long left =
              counters.get(Counter.SMALL_FILES_LEFT) - (committed ? plan.slices().size() : 0);
          counters.set(Counter.SMALL_FILES_LEFT, Math.max(0, left));
        });
    switch (outcome.kind()) {
      case COMMITTED -> counters.add(Counter.PLANS_COMMITTED);
      case GAVE_WAY -> counters.add(Counter.PLANS_GIVEN_WAY);
      case FAILED -> counters.add(Counter.PLANS_FAILED);
      case ABANDONED, CANCELLED, BUSY -> {}
    }
  }
}
