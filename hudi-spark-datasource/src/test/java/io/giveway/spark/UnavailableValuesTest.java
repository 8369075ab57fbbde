package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Rounds;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change from PostgreSQL that leaves a large value out, while it is in a log file. */
class UnavailableValuesTest extends TableTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"plan", "catch-up", "compaction"})
  @Assumes(
      by = "HudiClustering",
      that =
          "Hudi's clustering reads the table's merge properties after it has taken their prefix off once.")
  void storedValueSurvives(String service) {
    Map<String, String> options =
        new HashMap<>(
            table
                .with(TestTable.TYPE, MOR)
                .with(
                    "hoodie.datasource.write.payload.class",
                    "org.apache.hudi.common.model.debezium.PostgresDebeziumAvroPayload")
                .options());
    options.values().removeIf("ts"::equals);
    options.put("hoodie.table.ordering.fields", "_event_lsn");
    options.put("hoodie.compact.inline", "" + service.equals("compaction"));
    options.put("hoodie.compact.inline.max.delta.commits", "2");
    Consumer<Integer> change =
        lsn ->
            spark
                .sql(
                    "SELECT 1L AS id, 'a' AS part, '%s' AS val, 1L AS ts, 'u' AS _change_operation_type, %dL AS _event_lsn"
                        .formatted(lsn == 1 ? "large" : "__debezium_unavailable_value", lsn))
                .write()
                .format("hudi")
                .options(options)
                .mode(SaveMode.Append)
                .save(table.path());
    change.accept(1);
    change.accept(2);
    if (!service.equals("compaction")) {
      GuardedTable guarded =
          GuardedTable.open(
              Sessions.context(spark, table.path()),
              TableSetup.ofJob(table.path(), Sessions.hadoop(spark), Map.of()));

      steps.meanwhile(
          ProtocolStep.GROUP_PREPARED,
          () -> {
            change.accept(3);
            return true;
          });
      assertThat(
              service.equals("plan")
                  ? Rounds.schedule(guarded).stream().map(new PlanRunner(guarded)::run).toList()
                  : Rounds.catchUp(guarded, new RoundObserver() {}).outcomes())
          .extracting(PlanOutcome::kind)
          .containsExactly(PlanOutcome.Kind.COMMITTED);
    }
    assertThat(
            spark
                .read()
                .format("hudi")
                .option("hoodie.datasource.query.type", "read_optimized")
                .load(table.path())
                .select("val", "_event_lsn")
                .first()
                .mkString("|"))
        .isEqualTo(service.equals("catch-up") ? "large|3" : "large|2");
  }
}
