package io.giveway.spark.internal.stream;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plan.Mode;
import io.giveway.clustering.internal.plan.PlanRunner;
import io.giveway.clustering.internal.plan.Rounds;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.spark.internal.session.Sessions;
import io.giveway.spark.internal.stream.Counters.Counter;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stream's clustering. Nothing that happens to a plan reaches the stream, except as a count. */
final class ClusteringService {
  private static final Logger LOG = LoggerFactory.getLogger(ClusteringService.class);

  private final HoodieEngineContext context;
  private final TableSetup setup;
  private final Mode mode;
  private final QueryRun query;
  private final Counters counters;
  private final Worker worker;
  private boolean skipped;

  ClusteringService(SparkSession spark, TableSetup setup, QueryRun query, Counters counters) {
    this.context = Sessions.context(spark);
    this.setup = setup;
    this.mode = Mode.of(setup.settings());
    this.query = query;
    this.counters = counters;
    this.worker = new Worker(spark, "giveway-clustering", "hoodiecluster");
  }

  /**
   * Schedules between two batches, on the query's thread: the next batch then knows of the plans,
   * and packs no inserts into their files.
   */
  void afterBatch() {
    skipped = !worker.isIdle();
    if (mode == Mode.OFF || skipped) {
      return;
    }
    try {
      GuardedTable table = GuardedTable.open(context, setup);
      List<Plan> leftOver = table.timeline().plans();
      List<String> scheduled = Rounds.schedule(table, setup.settings());

      if (mode != Mode.SCHEDULE && !(leftOver.isEmpty() && scheduled.isEmpty())) {
        worker.start(() -> run(table, leftOver, scheduled));
      }
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (!query.isAborted()) {
        counters.add(Counter.PLANS_FAILED);
        LOG.warn("Cannot schedule clustering for {}; the stream goes on", setup.path(), e);
      }
    }
    if (mode == Mode.INLINE) {
      worker.await(query::isAborted);
    }
  }

  /** For a query that is out of input: finishes its plans, unless it is stopped meanwhile. */
  void finish() {
    worker.await(query::isAborted);
    if (skipped && !query.isAborted()) {
      afterBatch();
      worker.await(query::isAborted);
    }
  }

  /** Plans that are still running or queued see that the query is over, and are taken back. */
  void close() {
    finish(); // Trigger.Once has no last trigger.
    worker.close();
  }

  private void run(GuardedTable table, List<Plan> leftOver, List<String> scheduled) {
    // Plans that were already pending may be a job's, so a stop leaves them as they are.
    Stream.concat(
            leftOver.stream().map(Plan::id).filter(id -> !query.isAborted()), scheduled.stream())
        .forEachOrdered(id -> count(PlanRunner.inWriter(table).run(id, query::isAborted)));
  }

  private void count(Outcome outcome) {
    switch (outcome.kind()) {
      case COMMITTED -> counters.add(Counter.PLANS_COMMITTED);
      case GAVE_WAY -> counters.add(Counter.PLANS_GIVEN_WAY);
      case FAILED -> counters.add(Counter.PLANS_FAILED);
      case ABANDONED, CANCELLED, BUSY -> {}
    }
  }
}
