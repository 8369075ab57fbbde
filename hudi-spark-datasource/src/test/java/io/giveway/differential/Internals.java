package io.giveway.differential;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.write.LogCompaction;
import io.giveway.testing.TestObserver;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.sql.SparkSession;

/** All that the harness uses of Giveway beyond its options, SQL and metrics. */
final class Internals {
  private Internals() {}

  /** Tells the listener the name of each step of the protocol, on the thread that reaches it. */
  static void observeSteps(Consumer<String> listener) {
    TestObserver.onStep((step, instant) -> listener.accept(step.name()));
  }

  static void stopObserving() {
    TestObserver.stopFollowing();
  }

  /** Hudi's own client, with the lock and the other options that Giveway's writers derive. */
  static SparkRDDWriteClient<Object> serviceClient(
      SparkSession spark, String path, Map<String, String> options) {
    GuardedTable table = open(spark, path, options);
    // Giveway's services compact no logs. A user's write does, and its hooks do this.
    LogCompaction.restrict(table.context(), table.config());
    return new SparkRDDWriteClient<>(table.context(), table.config());
  }

  /** Counts rejected plans too, which Hudi no longer sees. */
  static boolean hasPlans(SparkSession spark, String path, Map<String, String> options) {
    return !open(spark, path, options).timeline().plans().isEmpty();
  }

  /** Rolls back the plans that no job has started. */
  static void cancelWaitingPlans(SparkSession spark, String path, Map<String, String> options) {
    GuardedTable table = open(spark, path, options);
    table.timeline().plans().stream()
        .filter(plan -> plan.instant().isRequested())
        .forEach(plan -> new PlanRunner(table).purge(PlanOutcome.stopped(plan.id())));
  }

  private static GuardedTable open(SparkSession spark, String path, Map<String, String> options) {
    return GuardedTable.open(
        Sessions.context(spark, path), TableSetup.ofJob(path, Sessions.hadoop(spark), options));
  }

  static scala.collection.immutable.Map<String, String> scalaMap(Map<String, String> map) {
    return ScalaCollections.immutable(map);
  }
}
