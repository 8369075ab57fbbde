package io.giveway.clustering.internal.plans;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.protocol.CommitGate;
import io.giveway.clustering.internal.protocol.PlanHeartbeat;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.protocol.Verdict;
import io.giveway.clustering.internal.rewrite.Rewrite;
import io.giveway.clustering.internal.rewrite.RewrittenFiles;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one attempt of a claimed plan: rewrite, wait at the gate, then commit or give way. */
final class PlanAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(PlanAttempt.class);

  private record Finished(RewrittenFiles files, Rewrite by) {}

  private final GuardedTable table;
  private final Plan plan;
  private final CommitGate gate;
  private final PlanHeartbeat ownership;
  private final BooleanSupplier cancelled;
  private boolean committing;

  PlanAttempt(
      GuardedTable table,
      Plan plan,
      CommitGate gate,
      PlanHeartbeat ownership,
      BooleanSupplier cancelled) {
    this.table = table;
    this.plan = plan;
    this.gate = gate;
    this.ownership = ownership;
    this.cancelled = cancelled;
  }

  /** Runs the attempt. Calls {@code awaiting} repeatedly with the write that the plan waits for. */
  PlanOutcome run(
      Function<Plan, Rewrite> rewrites,
      Supplier<PlanCommitter> committers,
      Consumer<String> awaiting) {
    try (ownership;
        PlanCommitter committer = committers.get();
        Rewrite rewrite = rewrites.apply(plan)) {
      try {
        ProtocolStep.PLAN_CLAIMED.reach(plan.id());
        ownership.cancelWhen(cancelled, rewrite::cancel);
        RewrittenFiles files = rewrite.write();
        ProtocolStep.PLAN_REWRITTEN.reach(plan.id());
        return passGate(new Finished(files, rewrite), committer, awaiting);
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        return Failures.uninterrupted(() -> recover(rewrite, e));
      }
    }
  }

  private PlanOutcome passGate(Finished work, PlanCommitter committer, Consumer<String> awaiting) {
    long deadline = System.nanoTime() + table.settings().get(Options.GATE_WAIT).toNanos();
    while (true) {
      boolean late = System.nanoTime() - deadline >= 0;
      if (!late
          && !cancelled.getAsBoolean()
          && gate.precheck(table.timeline()) instanceof Verdict.Wait wait) {
        awaiting.accept(wait.write());
      } else {
        Optional<PlanOutcome> outcome = table.locked(now -> conclude(now, work, committer, late));
        if (outcome.isPresent()) {
          return outcome.get();
        }
      }
      ProtocolStep.PLAN_WAITING.pause(plan.id());
    }
  }

  /** Acts on the gate's verdict, under the lock. Returns empty if the plan must keep waiting. */
  private Optional<PlanOutcome> conclude(
      Timeline now, Finished work, PlanCommitter committer, boolean late) {
    Verdict verdict = gate.decide(now);
    if (verdict instanceof Verdict.GiveWay giveWay) {
      return Optional.of(end(now, giveWay.reason()));
    }
    if (cancelled.getAsBoolean()) {
      return Optional.of(end(now, PlanOutcome.stopped(plan.id())));
    }
    if (verdict instanceof Verdict.Wait wait) {
      String why = "was still pending after " + Options.GATE_WAIT.key();
      return late
          ? Optional.of(end(now, PlanOutcome.gaveWay(plan.id(), wait.write(), why)))
          : Optional.empty();
    }
    Optional<PlanOutcome> objection = work.by().objection(now);
    if (objection.isPresent()) { // guard: short-plan
      return Optional.of(end(now, objection.get()));
    }
    if (work.files().isOutdated().test(now)) { // guard: plan-schema
      String why = "a write changed the schema meanwhile";
      return Optional.of(end(now, PlanOutcome.of(plan.id(), PlanOutcome.Kind.GAVE_WAY, why)));
    }
    ProtocolStep.PLAN_PASSED.reach(plan.id());
    committing = true;
    committer.commit(now, plan.id(), work.files());
    ProtocolStep.PLAN_COMMITTED.reach(plan.id());
    ownership.close();
    return Optional.of(new Rollbacks(table).closeCommitted(table.timeline(), plan.id()));
  }

  /** Ends a failed plan. Any error in a rejected plan (a cleaned file, say) is just giving way. */
  private PlanOutcome recover(Rewrite rewrite, Exception failure) {
    String id = plan.id();
    String why = Failures.describe(failure);
    if (!rewrite.stop()) { // guard: tasks-ended
      return leave(failure, why + "; its tasks may still be running");
    }
    return table.locked(
        now -> {
          // A plan that is off the timeline by now may have committed and been archived.
          boolean knownLost = table.failuresAreFinal() && now.plan(id).isPresent();
          if (committing && !now.hasCommitted(id) && !knownLost) { // guard: unknown-plan
            return leave(failure, why + "; its commit may yet take effect");
          }
          PlanOutcome outcome =
              end(
                  now,
                  gate.rejection(now)
                      .or(this::cancellation)
                      .orElse(PlanOutcome.of(id, PlanOutcome.Kind.FAILED, why)));
          if (outcome.kind() == PlanOutcome.Kind.FAILED) {
            LOG.warn(
                "{}: plan {} failed, and was rolled back",
                table.config().getBasePath(),
                id,
                failure);
          }
          return outcome;
        });
  }

  private PlanOutcome leave(Exception failure, String why) {
    LOG.warn(
        "{}: plan {} failed, and is left for a writer to remove",
        table.config().getBasePath(),
        plan.id(),
        failure);
    return PlanOutcome.of(
        plan.id(), PlanOutcome.Kind.FAILED, why + ", so it is left for a writer to remove");
  }

  private Optional<PlanOutcome> cancellation() {
    return cancelled.getAsBoolean()
        ? Optional.of(PlanOutcome.stopped(plan.id()))
        : Optional.empty();
  }

  private PlanOutcome end(Timeline now, PlanOutcome outcome) {
    ownership.close();
    return new Rollbacks(table).removePlan(now, plan, outcome);
  }
}
