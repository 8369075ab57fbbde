package io.giveway.spark.internal.admin;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PreparedGroups;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.smallbatch.ServiceClient;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.metadata.StatisticsRepair;
import io.giveway.table.internal.timeline.Plan;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.util.Option;

/** Disables Giveway on a table, so that stock Hudi can write and cluster it safely. */
public final class Disabling {
  private Disabling() {}

  /**
   * Disables the table. Returns false if a job is still clustering it.
   *
   * @param context used for the steps that need no Spark job
   * @param spark called only if a Spark job is needed
   */
  public static boolean run(
      HoodieEngineContext context,
      Supplier<HoodieEngineContext> spark,
      TableSetup setup,
      Consumer<String> print) {
    GuardedTable table = GuardedTable.open(context, setup);
    // Stock Hudi would ignore a plan's reject marker, run the plan, and lose the write.
    for (Plan plan : table.timeline().plans()) {
      PlanOutcome reason =
          PlanOutcome.of(plan.id(), PlanOutcome.Kind.CANCELLED, "the table is being disabled");
      print.accept(new PlanRunner(GuardedTable.open(spark.get(), setup)).purge(reason).line());
    }
    PreparedGroups prepared = table.prepared();
    prepared.names().stream()
        .filter(id -> !id.equals(PreparedGroups.TURN) && !prepared.hasOwner(id))
        .forEach(prepared::remove);
    if (table.config().isMetadataTableEnabled()) {
      compactMetadataTable(spark.get(), setup);
    }
    Map<String, String> stockProperties = NullElements.properties(table, spark);
    TableProperties properties = TableProperties.of(context, setup.path());
    return table.locked(
        now -> {
          if (!now.plans().isEmpty() || !prepared.all().isEmpty()) {
            print.accept(
                "not disabled: a job is still clustering the table. Stop it or let it finish, and disable again.");
            return false;
          }
          new StatisticsRepair(table).markDue();
          if (!stockProperties.isEmpty()) {
            properties.update(stockProperties, Set.of());
            print.accept(
                "arrays contain nulls, so stock Hudi is set to use its writer of Spark rows: "
                    + stockProperties);
          }
          Settings recorded = properties.require();
          if (!Enablement.isEnabled(recorded)) {
            print.accept("was not enabled: " + setup.path());
            return true;
          }
          Map<String, String> restored = Enablement.displaced(recorded);
          Set<String> added = new HashSet<>(Enablement.recorded(recorded).keySet());
          added.removeAll(restored.keySet());
          properties.update(restored, added);
          print.accept("disabled " + setup.path());
          return true;
        });
  }

  /** Compacts the metadata table: stock Hudi 1.2.0 cannot commit if it has to do that first. */
  private static void compactMetadataTable(HoodieEngineContext spark, TableSetup setup) {
    GuardedTable table =
        GuardedTable.open(
            spark, setup.with(Map.of(HoodieMetadataConfig.COMPACT_NUM_DELTA_COMMITS.key(), "1")));
    // Hudi runs any due compaction of the metadata table when it initializes a table for a write.
    try (SparkRDDWriteClient<?> client = new ServiceClient(table.context(), table.config())) {
      client.initTable(WriteOperationType.UNKNOWN, Option.empty());
    }
  }
}
