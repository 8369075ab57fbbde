package io.giveway.clustering.internal.plan;

import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Owners;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.clustering.internal.table.Rollbacks;
import io.giveway.clustering.internal.table.Timeline;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.common.util.Option;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs plans, for streams, inline writes, SQL and the offline job alike. */
public final class PlanRunner {
  private static final Logger LOG = LoggerFactory.getLogger(PlanRunner.class);

  private final GuardedTable table;
  private final BiFunction<GuardedTable, Plan, Rewrite> rewrites;
  private final Consumer<String> awaiting;

  /** For a job. It never rolls a write back, since it may not know the writers' heartbeat. */
  public PlanRunner(GuardedTable table) {
    this(
        table,
        (guarded, plan) -> new SparkRewrite(guarded, plan, (unused, rewrite) -> rewrite.run()));
  }

  public PlanRunner(GuardedTable table, BiFunction<GuardedTable, Plan, Rewrite> rewrites) {
    this(table, rewrites, write -> {});
  }

  private PlanRunner(
      GuardedTable table,
      BiFunction<GuardedTable, Plan, Rewrite> rewrites,
      Consumer<String> awaiting) {
    this.table = table;
    this.rewrites = rewrites;
    this.awaiting = awaiting;
  }

  /** For a writer, whose plan may wait for a dead write that no other writer comes to reap. */
  public static PlanRunner inWriter(GuardedTable table) {
    return inWriter(table, (plan, rewrite) -> rewrite.run());
  }

  /** The same, with the caller's code around the rewriting of a plan's files. */
  public static PlanRunner inWriter(GuardedTable table, BiConsumer<Plan, Runnable> around) {
    return new PlanRunner(
        table,
        (guarded, plan) -> new SparkRewrite(guarded, plan, around),
        write -> {
          if (new Rollbacks(table).isDead(write)) {
            new Reaper(table).reap();
          }
        });
  }

  public Outcome run(String plan) {
    return run(plan, () -> false);
  }

  /** Takes a plan to its end. A failure is an outcome too: this throws no exception. */
  public Outcome run(String plan, BooleanSupplier cancelled) {
    Outcome outcome;
    try {
      outcome = table.locked(now -> claim(now, plan, cancelled)).get();
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      LOG.warn("Plan {} failed, and may be left for a writer to remove", plan, e);
      outcome = Outcome.of(plan, Outcome.Kind.FAILED, Failures.describe(e));
    }
    LOG.info("{}: {}", table.config().getTableName(), outcome.line());
    return outcome;
  }

  /** Removes a plan for the given reason, unless its owner is alive. */
  public Outcome purge(Outcome reason) {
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

  /** Under the lock. Returns the rest of the work, which is to be done outside it. */
  private Supplier<Outcome> claim(Timeline now, String id, BooleanSupplier cancelled) {
    Optional<Plan> found = now.plan(id);
    Optional<Outcome> notOurs =
        found.isEmpty()
            ? Optional.of(ended(now, id))
            : busy(now, id).or(() -> stockJob(now, found.get()));
    if (notOurs.isPresent()) {
      return notOurs::get;
    }
    Plan plan = found.orElseThrow();
    Gate gate = new Gate(table, plan, now);
    Optional<Outcome> unfit =
        Execution.validate(table, plan, gate, now)
            .or(() -> spent(plan, cancelled))
            .or(() -> gate.changedFiles(now));
    if (unfit.isPresent()) {
      Outcome removed = new Rollbacks(table).removePlan(now, plan, unfit.get());
      return () -> removed;
    }
    Ownership ownership = new Ownership(table, id);
    try {
      table.confirmLock();
      ClusteringUtils.transitionClusteringOrReplaceRequestedToInflight(
          plan.instant(), Option.empty(), now.metaClient().getActiveTimeline());
    } catch (RuntimeException e) {
      ownership.close();
      throw e;
    }
    return () -> new Execution(table, plan, gate, ownership, cancelled).run(rewrites, awaiting);
  }

  private Optional<Outcome> busy(Timeline now, String id) {
    Optional<Owners.Owner> owner = table.owners().find(id).filter(Owners.Owner::alive);
    if (owner.isPresent() && now.pendingRollbackOf(id).isEmpty()) { // guard: one-owner
      return Optional.of(
          Outcome.of(id, Outcome.Kind.BUSY, "it is being run by " + owner.get().name()));
    }
    return Optional.empty();
  }

  /** Stock Hudi keeps no heartbeat, so its job may be alive. Once rejected, it must be stopped. */
  private Optional<Outcome> stockJob(Timeline now, Plan plan) {
    String id = plan.id();
    boolean mayBeAlive =
        plan.isInflight()
            && !table.owners().exists(id)
            && table.markers().find(id).isEmpty()
            && now.pendingRollbackOf(id).isEmpty()
            && !table.isOverdue(now, plan);
    return mayBeAlive
        ? Optional.of(
            Outcome.of(
                id,
                Outcome.Kind.BUSY,
                "stock Hudi has started it; if that job is dead, use --retry-last-failed-job"))
        : Optional.empty();
  }

  private Optional<Outcome> spent(Plan plan, BooleanSupplier cancelled) {
    if (plan.isInflight() || table.owners().exists(plan.id())) {
      return Optional.of(Outcome.died(plan.id()));
    }
    return cancelled.getAsBoolean() ? Optional.of(Outcome.stopped(plan.id())) : Optional.empty();
  }

  private Outcome ended(Timeline now, String id) {
    if (now.isCompleted(id)) {
      return Rollbacks.committed(now, id);
    }
    return table
        .history()
        .find(id)
        .orElse(Outcome.of(id, Outcome.Kind.ABANDONED, "it is no longer on the timeline"));
  }
}
