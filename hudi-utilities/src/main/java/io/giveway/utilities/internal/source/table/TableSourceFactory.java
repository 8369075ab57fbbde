package io.giveway.utilities.internal.source.table;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** The sources that read other tables through Spark. */
public final class TableSourceFactory implements SourceFactory {
  private static final String PREFIX = StreamerOptions.STOCK_PREFIX + "source.";
  private static final OptionGroup ALL = new OptionGroup();
  static final Setting<String> PATH =
      ALL.text(PREFIX + "hoodieincr.path", "", "The Hudi table to read.");
  static final Setting<Integer> COMMITS =
      ALL.count(PREFIX + "hoodieincr.num_instants", 1, 5, "The most commits that a batch reads.");
  static final Setting<String> MISSING =
      ALL.matching(
          PREFIX + "hoodieincr.missing.checkpoint.strategy",
          "READ_LATEST|READ_UPTO_LATEST_COMMIT",
          "READ_LATEST or READ_UPTO_LATEST_COMMIT",
          "Without a checkpoint: begin with the latest commit, or by default with the whole table.");
  static final Setting<Boolean> LATEST =
      ALL.flag(
          PREFIX + "hoodieincr.read_latest_on_missing_ckpt", "false", "The same as `READ_LATEST`.");
  static final Setting<Boolean> NO_META =
      ALL.flag(
          PREFIX + "hoodieincr.drop.all.meta.fields.from.source",
          "false",
          "Hide `_hoodie_partition_path` from the transformers, like the other meta fields.");
  private static final Setting<String> SQL =
      ALL.text(PREFIX + "sql.sql.query", "", "The query whose rows each batch writes.");

  @Override
  public Map<String, String> stockAliases() {
    return Map.of("HoodieIncrSource", "hudi", "SqlSource", "sql");
  }

  @Override
  public OptionGroup properties() {
    return ALL;
  }

  @Override
  public SourceReader open(String name, Context context) {
    if (name.equals("hudi")) {
      return new HudiSource(context);
    }
    String query = StreamerOptions.require(context.settings(), SQL.key(), "the query to run");
    // The position is unchanged, so a query can backfill between two runs of another source.
    return from ->
        Optional.of(
            new SourceBatch(
                data(run(context.spark(), query), "a row of the query", context), from, 0, 0));
  }

  @Override
  public boolean knowsKey(String name) {
    return name.equals("hudi");
  }

  /** Drops Hudi's meta fields, except the partition path if there are transformers to use it. */
  static SourceData.Typed data(Dataset<Row> rows, String origin, Context context) {
    boolean keepsPath = context.transformed() && !context.settings().get(NO_META);
    String[] meta =
        HoodieRecord.HOODIE_META_COLUMNS.stream()
            .filter(
                column -> !keepsPath || !column.equals(HoodieRecord.PARTITION_PATH_METADATA_FIELD))
            .toArray(String[]::new);
    return new SourceData.Typed(rows.drop(meta), functions.lit(origin));
  }

  private static Dataset<Row> run(SparkSession spark, String query) {
    try {
      return spark.sql(query);
    } catch (Exception e) { // Spark's AnalysisException is checked, and not declared.
      throw new GivewayException(
          "The query in %s has failed: %s"
              .formatted(
                  SQL.key(),
                  String.valueOf(e.getMessage()).strip().lines().findFirst().orElse("")));
    }
  }
}
