package io.giveway.spark.internal.commands;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.guard.GuardedWrite;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.shim.FreshScans;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.support.BatchSchemas;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.spark.internal.support.SaveModes;
import io.giveway.table.internal.adapter.ExpectedWarnings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.hudi.DefaultSource;
import org.apache.hudi.HoodieEmptyRelation;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.slf4j.LoggerFactory;

/** Runs {@code df.write.format("hudi")} under the protocol. Hudi's data source writes the rows. */
record BatchWrite(CreatableRelationProvider hudi, TableSetup setup)
    implements CreatableRelationProvider {
  /** Returns the command with Hudi's data source wrapped, or empty if it does not use Giveway. */
  static Optional<LogicalPlan> replace(SparkSession spark, SaveIntoDataSourceCommand save) {
    Map<String, String> options = ScalaCollections.map(save.options());
    String path = options.get("path");
    if (!(save.dataSource() instanceof DefaultSource)
        || path == null
        || options.containsKey(WriteAttempt.OPTION)) {
      return Optional.empty();
    }
    return TableSetup.ofWrite(
            path, Sessions.hadoop(spark), options, Sessions.options(spark, Optional.empty()))
        .map(
            setup ->
                save.copy(
                    save.query(),
                    new BatchWrite(save.dataSource(), setup),
                    save.options(),
                    save.mode()));
  }

  @Override
  public BaseRelation createRelation(
      SQLContext sql,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options,
      Dataset<Row> input) {
    SparkSession spark = sql.sparkSession();
    if (PartitionCommit.isOn(setup.settings())) {
      LoggerFactory.getLogger(BatchWrite.class)
          .warn(
              "{}: the options of partition commit have no effect on a batch write, even inside foreachBatch. Use writeStream.format(\"hudi\").",
              setup.path());
    }
    ExpectedWarnings.silence();
    new TableProperties(setup.path(), Sessions.hadoop(spark)).repair();
    HoodieEngineContext context = Sessions.context(spark, setup.path());
    BatchSchemas schemas = new BatchSchemas(spark, setup, mode);
    GuardedWrite guarded =
        new GuardedWrite(
            context, setup.overriding(new KeyColumns(setup, input.schema()).options()));
    BiFunction<WriteAttempt, Dataset<Row>, BaseRelation> save =
        (attempt, rows) ->
            hudi.createRelation(
                sql, mode, ScalaCollections.plus(options, attempt.options()), schemas.fit(rows));
    schemas.accept(
        input.schema(),
        () -> {
          if (isUpsert(mode)) {
            guarded.run(
                attempt ->
                    save.apply(attempt, spark.createDataFrame(List.<Row>of(), input.schema())));
          }
        });
    Function<WriteAttempt, BaseRelation> write =
        attempt ->
            save.apply(
                attempt,
                attempt.isRerun()
                    ? SparkLine.frame(
                        spark, FreshScans.of(spark, setup.path(), SparkLine.plan(input)))
                    : input);
    Optional<BaseRelation> written = SaveModes.run(guarded, setup, mode, write);
    RoundRunner.afterBatchWrite(context, setup);
    return written.orElseGet(() -> new HoodieEmptyRelation(sql, input.schema()));
  }

  @Override
  public String toString() {
    return "Giveway(" + hudi + ")";
  }

  private boolean isUpsert(SaveMode mode) {
    Optional<String> operation = setup.settings().text("hoodie.datasource.write.operation");
    return mode == SaveMode.Append && operation.orElse("upsert").equalsIgnoreCase("upsert");
  }
}
