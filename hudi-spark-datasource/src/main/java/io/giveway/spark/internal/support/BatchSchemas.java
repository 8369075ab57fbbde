package io.giveway.spark.internal.support;

import io.giveway.clustering.internal.config.TableSetup;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hudi.common.config.HoodieCommonConfig;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Checks a writer's rows against its table, and converts them so that Hudi writes them correctly.
 */
public final class BatchSchemas {
  private final SparkSession spark;
  private final TableSetup setup;
  private final boolean keepsRows;
  private final TypeChanges types;
  private final CompositeKey key;
  private StructType accepted = new StructType();
  private Conversions conversions = new Conversions(accepted, accepted);

  public BatchSchemas(SparkSession spark, TableSetup setup, SaveMode mode) {
    this.spark = spark;
    this.setup = setup;
    this.keepsRows = !SaveModes.wipes(setup, mode);
    this.types = new TypeChanges(spark, setup);
    this.key = new KeyColumns(setup, new StructType()).key();
  }

  /** Throws if the rows cannot be written. Runs the action if their schema needs a commit first. */
  public void accept(StructType rows, Runnable commitSchema) {
    if (rows.equals(accepted)) {
      return;
    }
    KeyColumns keys = new KeyColumns(setup, rows);
    keys.requirePresent();
    keys.requireReadablePartitions();
    if (keepsRows) {
      keys.requireStoredSpelling(spark, false);
      StructType stored = types.storedSchema();
      keys.requireStoredTypes(stored);
      types.checkPromotions(rows, stored);
      conversions = new Conversions(rows, stored);
      if (Stream.of(HoodieCommonConfig.SCHEMA_EVOLUTION_ENABLE, HoodieCommonConfig.RECONCILE_SCHEMA)
          .allMatch(option -> setup.settings().is(option.key(), "true"))) {
        new NarrowFiles(spark, setup).requireNone();
      }
      if (types.needsSchemaCommit(rows)) {
        commitSchema.run();
      }
    }
    accepted = rows;
  }

  public Dataset<Row> fit(Dataset<Row> rows) {
    Dataset<Row> checked = key.checked(rows, UnaryOperator.identity());
    return keepsRows ? conversions.apply(types.fitDecimals(checked)) : checked;
  }
}
