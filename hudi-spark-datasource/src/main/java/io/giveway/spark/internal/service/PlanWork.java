package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.plan.Pace;
import io.giveway.clustering.internal.plan.PlanRunner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.spark.internal.service.Counters.Counter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;

/** Runs a stream's plans, and keeps their counts. */
final class PlanWork {
  private final SparkSession spark;
  private final BooleanSupplier aborted;
  private final Counters counters;
  private final Pace pace = new Pace();

  PlanWork(SparkSession spark, BooleanSupplier aborted, Counters counters) {
    this.spark = spark;
    this.aborted = aborted;
    this.counters = counters;
  }

  Pace pace() {
    return pace;
  }

  /** Plans that were already pending may be a job's, so a stop leaves them as they are. */
  void runLeftOver(GuardedTable table, List<Plan> plans) {
    plans.stream()
        .filter(plan -> !aborted.getAsBoolean())
        .forEachOrdered(plan -> run(table, plan.id()));
  }

  /** True if the plan committed. */
  boolean run(GuardedTable table, String id) {
    AtomicReference<Optional<Plan>> started = new AtomicReference<>(Optional.empty());
    Outcome outcome =
        PlanRunner.inWriter(
                table,
                (plan, rewrite) -> {
                  started.set(Optional.of(plan));
                  Instant began = Instant.now();
                  Priority.last(spark.sparkContext(), rewrite);
                  pace.record(plan.bytes(), Duration.between(began, Instant.now()));
                })
            .run(id, aborted);
    boolean committed = outcome.kind() == Outcome.Kind.COMMITTED;
    Objects.requireNonNull(started.get())
        .ifPresent(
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
    return committed;
  }
}
