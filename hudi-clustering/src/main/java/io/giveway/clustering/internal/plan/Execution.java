package io.giveway.clustering.internal.plan;

import io.giveway.clustering.ClusteringRejectedException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Marker;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.clustering.internal.table.Rollbacks;
import io.giveway.clustering.internal.table.Timeline;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one attempt of a claimed plan: rewrite, wait at the gate, then commit or give way. */
final class Execution {
  private static final Logger LOG = LoggerFactory.getLogger(Execution.class);

  private final GuardedTable table;
  private final Plan plan;
  private final Gate gate;
  private final Ownership ownership;
  private final BooleanSupplier cancelled;
  private boolean committing;

  Execution(
      GuardedTable table, Plan plan, Gate gate, Ownership ownership, BooleanSupplier cancelled) {
    this.table = table;
    this.plan = plan;
    this.gate = gate;
    this.ownership = ownership;
    this.cancelled = cancelled;
  }

  /** The strategy's {@code validateClustering}, and then the gate, which no strategy can waive. */
  static Optional<Outcome> validate(GuardedTable table, Plan plan, Gate gate, Timeline now) {
    try {
      table.strategy(now).validateClustering(plan.id());
    } catch (ClusteringRejectedException e) {
      Optional<String> write = table.markers().find(plan.id()).flatMap(Marker::write);
      return Optional.of(
          new Outcome(plan.id(), Outcome.Kind.GAVE_WAY, write, String.valueOf(e.getMessage())));
    }
    return gate.rejection(now);
  }

  /** Runs the attempt. {@code awaiting} is told, again and again, which write it waits for. */
  Outcome run(BiFunction<GuardedTable, Plan, Rewrite> rewrites, Consumer<String> awaiting) {
    try (ownership;
        Rewrite rewrite = rewrites.apply(table, plan)) {
      try {
        Step.PLAN_CLAIMED.reach(plan.id());
        ownership.lookOut(cancelled, rewrite::cancel);
        rewrite.write();
        Step.PLAN_REWRITTEN.reach(plan.id());
        return passGate(rewrite, awaiting);
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        return Failures.uninterrupted(() -> recover(rewrite, e));
      }
    }
  }

  private Outcome passGate(Rewrite rewrite, Consumer<String> awaiting) {
    Duration patience = table.settings().get(Options.GATE_WAIT);
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      Timeline seen = table.timeline();
      Optional<String> awaited = gate.awaited(seen);
      boolean late = System.nanoTime() - deadline >= 0;
      if (late
          || cancelled.getAsBoolean()
          || gate.rejection(seen).isPresent()
          || awaited.isEmpty()) {
        Optional<Outcome> outcome = table.locked(now -> decide(rewrite, now, late));
        if (outcome.isPresent()) {
          return outcome.get();
        }
      }
      awaited.ifPresent(awaiting);
      Step.PLAN_WAITING.pause(plan.id());
    }
  }

  /** Under the lock. Empty if the plan has to wait on. */
  private Optional<Outcome> decide(Rewrite rewrite, Timeline now, boolean late) {
    Optional<Outcome> rejection = validate(table, plan, gate, now).or(this::cancellation);
    if (rejection.isEmpty()) {
      Optional<String> awaited = gate.awaited(now);
      if (awaited.isPresent() && !late) {
        return Optional.empty();
      }
      rejection =
          awaited
              .map(
                  write ->
                      Outcome.gaveWay(
                          plan.id(), write, "was still pending after " + Options.GATE_WAIT.key()))
              .or(() -> gate.changedFiles(now));
    }
    if (rejection.isPresent()) {
      return Optional.of(end(now, rejection.get()));
    }
    Step.PLAN_PASSED.reach(plan.id());
    committing = true;
    rewrite.commit(now);
    Step.PLAN_COMMITTED.reach(plan.id());
    ownership.close();
    return Optional.of(new Rollbacks(table).closeCommitted(table.timeline(), plan.id()));
  }

  /** A rejected plan may fail in any way, such as on a cleaned file; that is still giving way. */
  private Outcome recover(Rewrite rewrite, Exception failure) {
    String id = plan.id();
    String why = Failures.describe(failure);
    if (!rewrite.stop()) { // guard: tasks-ended
      return leave(failure, why + "; its tasks may still be running");
    }
    return table.locked(
        now -> {
          // A plan that is off the timeline by now may have committed and been archived.
          boolean knownLost = table.failuresAreFinal() && now.plan(id).isPresent();
          if (committing && !now.isCompleted(id) && !knownLost) { // guard: unknown-plan
            return leave(failure, why + "; its commit may yet take effect");
          }
          Outcome outcome =
              end(
                  now,
                  gate.rejection(now)
                      .or(this::cancellation)
                      .orElse(Outcome.of(id, Outcome.Kind.FAILED, why)));
          if (outcome.kind() == Outcome.Kind.FAILED) {
            LOG.warn("Plan {} failed, and was rolled back", id, failure);
          }
          return outcome;
        });
  }

  private Outcome leave(Exception failure, String why) {
    LOG.warn("Plan {} failed, and is left for a writer to remove", plan.id(), failure);
    return Outcome.of(
        plan.id(), Outcome.Kind.FAILED, why + ", so it is left for a writer to remove");
  }

  private Optional<Outcome> cancellation() {
    return cancelled.getAsBoolean() ? Optional.of(Outcome.stopped(plan.id())) : Optional.empty();
  }

  private Outcome end(Timeline now, Outcome outcome) {
    ownership.close();
    return new Rollbacks(table).removePlan(now, plan, outcome);
  }
}
