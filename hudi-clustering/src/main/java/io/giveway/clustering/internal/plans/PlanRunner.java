package io.giveway.clustering.internal.plans;

import io.giveway.clustering.internal.protocol.CommitGate;
import io.giveway.clustering.internal.protocol.PlanHeartbeat;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.rewrite.Rewrite;
import io.giveway.clustering.internal.rewrite.SparkRewrite;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PlanOwners;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.common.util.Option;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs plans, for streams, inline writes, SQL and the offline job alike.
 *
 * @param awaiting is called repeatedly with the write that a plan waits for at its gate
 */
public record PlanRunner(
    GuardedTable table,
    Function<Plan, Rewrite> rewrites,
    Supplier<PlanCommitter> committers,
    Consumer<String> awaiting) {
  private static final Logger LOG = LoggerFactory.getLogger(PlanRunner.class);

  /**
   * Creates the runner of a standalone job. The job may not know the writers' heartbeat settings,
   * so it never treats a write as dead.
   */
  public PlanRunner(GuardedTable table) {
    this(
        table,
        plan -> new SparkRewrite(table, plan),
        () -> new HudiPlanCommitter(table),
        write -> {});
  }

  /** Returns a writer's runner. It reaps a dead write that blocks a plan, as nobody else might. */
  public static PlanRunner inWriter(GuardedTable table) {
    return inWriter(table, plan -> new SparkRewrite(table, plan));
  }

  /** Like {@link #inWriter(GuardedTable)}, with the caller's own rewrite. */
  public static PlanRunner inWriter(GuardedTable table, Function<Plan, Rewrite> rewrites) {
    return new PlanRunner(
        table, rewrites, () -> new HudiPlanCommitter(table), write -> reapIfDead(table, write));
  }

  /** Runs the reaper if the write is dead. Only for use in a writer. */
  public static void reapIfDead(GuardedTable table, String write) {
    if (new Rollbacks(table).isDead(write)) {
      new Reaper(table).reap();
    }
  }

  public PlanOutcome run(String plan) {
    return run(plan, () -> false);
  }

  /** Runs a plan to its end. Returns a failure as an outcome instead of throwing. */
  public PlanOutcome run(String plan, BooleanSupplier cancelled) {
    Set<String> partitions = new TreeSet<>();
    PlanOutcome outcome;
    try {
      outcome =
          table
              .locked(
                  now -> {
                    now.plan(plan).ifPresent(found -> partitions.addAll(found.partitions()));
                    return claim(now, plan, cancelled);
                  })
              .get();
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      LOG.warn(
          "{}: plan {} failed, and may be left for a writer to remove",
          table.config().getBasePath(),
          plan,
          e);
      outcome = PlanOutcome.of(plan, PlanOutcome.Kind.FAILED, Failures.describe(e));
    }
    if (outcome.kind() == PlanOutcome.Kind.FAILED) {
      FailedPlans.record(table, partitions, outcome);
    }
    LOG.info("{}: {}", table.config().getTableName(), outcome.line());
    return outcome;
  }

  /** Removes a plan for the given reason, unless its owner is alive. */
  public PlanOutcome purge(PlanOutcome reason) {
    String id = reason.plan();
    return table.locked(
        now -> {
          Optional<Plan> plan = now.plan(id);
          if (plan.isEmpty()) {
            return ended(now, id);
          }
          return busy(now, id)
              .orElseGet(() -> new Rollbacks(table).removePlan(now, plan.get(), reason));
        });
  }

  /** Claims the plan under the lock. Returns the remaining work, to be run outside the lock. */
  private Supplier<PlanOutcome> claim(Timeline now, String id, BooleanSupplier cancelled) {
    Optional<Plan> found = now.plan(id);
    Optional<PlanOutcome> skipped =
        found.isEmpty()
            ? Optional.of(ended(now, id))
            : busy(now, id).or(() -> stockJob(now, found.get()));
    if (skipped.isPresent()) {
      return skipped::get;
    }
    Plan plan = found.orElseThrow();
    CommitGate gate = new CommitGate(table, plan, now);
    Optional<PlanOutcome> unfit =
        gate.objection(now)
            .or(() -> diedOrStopped(plan, cancelled))
            .or(() -> gate.changedFiles(now));
    if (unfit.isPresent()) {
      PlanOutcome removed = new Rollbacks(table).removePlan(now, plan, unfit.get());
      return () -> removed;
    }
    PlanHeartbeat ownership = new PlanHeartbeat(table, id);
    try {
      table.confirmLock();
      ClusteringUtils.transitionClusteringOrReplaceRequestedToInflight(
          plan.instant(), Option.empty(), now.metaClient().getActiveTimeline());
    } catch (RuntimeException e) {
      ownership.close();
      throw e;
    }
    return () ->
        new PlanAttempt(table, plan, gate, ownership, cancelled)
            .run(rewrites, committers, awaiting);
  }

  private Optional<PlanOutcome> busy(Timeline now, String id) {
    Optional<PlanOwners.Owner> owner = table.owners().find(id).filter(PlanOwners.Owner::alive);
    if (owner.isPresent() && now.pendingRollbackOf(id).isEmpty()) { // guard: one-owner
      return Optional.of(
          PlanOutcome.of(id, PlanOutcome.Kind.BUSY, "it is being run by " + owner.get().name()));
    }
    return Optional.empty();
  }

  /** Skips a plan that stock Hudi may be running (it has no heartbeat), unless it is rejected. */
  private Optional<PlanOutcome> stockJob(Timeline now, Plan plan) {
    String id = plan.id();
    boolean mayBeAlive =
        plan.isInflight()
            && !table.owners().exists(id)
            && table.markers().find(id).isEmpty()
            && now.pendingRollbackOf(id).isEmpty()
            && !table.isOverdue(now, plan);
    return mayBeAlive
        ? Optional.of(
            PlanOutcome.of(
                id,
                PlanOutcome.Kind.BUSY,
                "stock Hudi has started it; if that job is dead, use --retry-last-failed-job"))
        : Optional.empty();
  }

  private Optional<PlanOutcome> diedOrStopped(Plan plan, BooleanSupplier cancelled) {
    if (plan.isInflight() || table.owners().exists(plan.id())) {
      return Optional.of(PlanOutcome.died(plan.id()));
    }
    return cancelled.getAsBoolean()
        ? Optional.of(PlanOutcome.stopped(plan.id()))
        : Optional.empty();
  }

  private PlanOutcome ended(Timeline now, String id) {
    if (now.isCompleted(id)) {
      return Rollbacks.committed(now, id);
    }
    return table
        .history()
        .find(id)
        .orElse(PlanOutcome.of(id, PlanOutcome.Kind.ABANDONED, "it is no longer on the timeline"));
  }
}
