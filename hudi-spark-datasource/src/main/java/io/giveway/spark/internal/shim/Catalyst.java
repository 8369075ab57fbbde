package io.giveway.spark.internal.shim;

import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.net.URI;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** Wraps the parts of Spark SQL that Giveway needs beyond the public API. */
public final class Catalyst {
  private Catalyst() {}

  /** Moves rows to a session, with new column names or nullability, and counts them when read. */
  public static Dataset<Row> relabel(
      SparkSession spark, Dataset<Row> rows, StructType schema, LongAccumulator count) {
    JavaRDD<InternalRow> counted =
        internalRows(rows)
            .map(
                row -> {
                  count.add(1);
                  return row;
                });
    return SparkLine.frame(spark, counted.rdd(), schema);
  }

  public static Dataset<Row> relabel(Dataset<Row> rows, StructType schema) {
    return SparkLine.frame(rows.sparkSession(), rows.queryExecution().toRdd(), schema);
  }

  /** Returns the rows as a non-streaming Dataset: Spark allows no query on a raw micro-batch. */
  public static Dataset<Row> queryable(Dataset<Row> rows) {
    return rows.isStreaming() ? relabel(rows, rows.schema()) : rows;
  }

  /** Returns the name of a partition's folder, as in Spark's own file sink. */
  public static String partitionFolder(String column, @Nullable String value) {
    return ExternalCatalogUtils.getPartitionPathString(column, value);
  }

  /** Unescapes the value in a partition folder's name. */
  public static String partitionValue(String escaped) {
    return ExternalCatalogUtils.unescapePathName(escaped);
  }

  /** Parses text as a cast to timestamp does. Returns epoch milliseconds, or null if invalid. */
  public static @Nullable Long parseMillis(String text, ZoneId zone) {
    scala.Option<Object> micros =
        DateTimeUtils.stringToTimestamp(UTF8String.fromString(text), zone);
    return micros.isEmpty() ? null : Math.floorDiv((Long) micros.get(), 1000L);
  }

  public static Alias alias(Expression value, String name) {
    scala.collection.immutable.Seq<String> none = ScalaCollections.seq(List.of());
    return new Alias(value, name, NamedExpression.newExprId(), none, scala.Option.empty(), none);
  }

  /** Splits a condition at each {@code AND}. */
  public static List<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.of(and.left(), and.right()).flatMap(side -> conjuncts(side).stream()).toList()
        : List.of(condition);
  }

  /** Whether every value of type {@code from} fits type {@code to}. */
  public static boolean canUpCast(DataType from, DataType to) {
    return Cast.canUpCast(from, to);
  }

  /** Returns the rows in Spark's internal format. Spark reuses one object for successive rows. */
  public static JavaRDD<InternalRow> internalRows(Dataset<Row> rows) {
    return rows.queryExecution().toRdd().toJavaRDD();
  }

  public static void addPartition(
      SparkSession spark, String name, Map<String, String> values, URI location)
      throws AnalysisException {
    TableIdentifier table = spark.sessionState().sqlParser().parseTableIdentifier(name);
    CatalogStorageFormat storage = spark.sessionState().catalog().getTableMetadata(table).storage();
    CatalogTablePartition partition =
        new CatalogTablePartition(
            ScalaCollections.immutable(values),
            storage.copy(
                scala.Option.apply(location),
                storage.inputFormat(),
                storage.outputFormat(),
                storage.serde(),
                storage.compressed(),
                storage.properties()),
            ScalaCollections.immutable(Map.of()),
            System.currentTimeMillis(),
            -1,
            scala.Option.empty());
    spark
        .sessionState()
        .catalog()
        .createPartitions(table, ScalaCollections.seq(List.of(partition)), true);
    spark.catalog().refreshTable(name);
  }

  public static LogicalPlan withSink(WriteToStream plan, Table sink) {
    return plan.copy(
        plan.name(),
        plan.resolvedCheckpointLocation(),
        sink,
        plan.outputMode(),
        plan.deleteCheckpointOnStop(),
        plan.inputQuery(),
        plan.catalogAndIdent(),
        plan.catalogTable());
  }

  /** Calls the action with the column and delay in ms of a watermark that reaches the sink. */
  public static void ifWatermarked(LogicalPlan query, ObjLongConsumer<String> action) {
    ScalaCollections.optional(query.find(node -> node instanceof EventTimeWatermark))
        .map(EventTimeWatermark.class::cast)
        .filter(mark -> List.of(query.schema().fieldNames()).contains(mark.eventTime().name()))
        .filter(mark -> mark.eventTime().dataType() instanceof TimestampType)
        .ifPresent(
            mark ->
                action.accept(
                    mark.eventTime().name(), EventTimeWatermark.getDelayMs(mark.delay())));
  }

  /** Returns the columns of a writer's {@code partitionBy}, which Spark passes on as an option. */
  public static Optional<List<String>> partitionedBy(Settings options) {
    return options
        .text(DataSourceUtils.PARTITIONING_COLUMNS_KEY())
        .map(json -> ScalaCollections.list(DataSourceUtils.decodePartitioningColumns(json)));
  }

  /** Runs work with ANSI mode off on this thread, so that a failed cast gives null. */
  public static <T> T withLenientCasts(Supplier<T> work) {
    SQLConf lenient = SQLConf.get().clone();
    lenient.setConfString("spark.sql.ansi.enabled", "false");
    return SQLConf.withExistingConf(lenient, work::get);
  }
}
