package io.giveway.testing;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.timeline.Timeline;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table of any schema under Hudi's default settings, keyed by {@code id}. Giveway and stock Hudi
 * can each write and read it.
 */
public final class PlainTable {
  public static final String PARTITION = "hoodie.datasource.write.partitionpath.field";
  public static final String ORDERING = "hoodie.table.ordering.fields";
  public static final String KEY = "hoodie.datasource.write.recordkey.field";

  private final String path;
  private final String name = "t" + UUID.randomUUID().toString().replace("-", "");
  private final Map<String, String> options = new HashMap<>();
  private final SparkSession giveway =
      SparkSessions.withGiveway(Map.of(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY));
  private final SparkSession stock = SparkSessions.stock(Map.of());

  public PlainTable(Path folder) {
    this.path = folder.resolve(name).toString();
    options.put("hoodie.table.name", name);
    options.put(KEY, "id");
    // These change no result. The server cannot be kept to loopback, and the rest saves time.
    with("hoodie.embed.timeline.server", "false");
    with("hoodie.write.markers.type", "DIRECT");
    with("hoodie.index.bloom.num_entries", "1000");
    with("hoodie.memory.dfs.buffer.max.size", "16384");
    with("hoodie.metadata.max.reader.buffer.size", "16384");
  }

  public PlainTable with(String key, String value) {
    options.put(key, value);
    giveway.conf().set(key, value);
    stock.conf().set(key, value);
    return this;
  }

  public PlainTable without(String key) {
    options.remove(key);
    return this;
  }

  public String path() {
    return path;
  }

  public SparkSession session() {
    return giveway;
  }

  public SparkSession stockSession() {
    return stock;
  }

  /** Rows in the syntax of SQL's {@code VALUES}, each value cast to its column's type. */
  public Dataset<Row> rows(String schema, String... rows) {
    StructField[] columns = StructType.fromDDL(schema).fields();
    Dataset<Row> given =
        Arrays.stream(rows)
            .map(row -> giveway.sql("SELECT " + row).toDF(StructType.fromDDL(schema).fieldNames()))
            .map(
                row ->
                    row.select(
                        Arrays.stream(columns)
                            .map(column -> row.col(column.name()).cast(column.dataType()))
                            .toArray(org.apache.spark.sql.Column[]::new)))
            .reduce(Dataset::union)
            .orElseThrow();
    return giveway.createDataFrame(given.collectAsList(), StructType.fromDDL(schema));
  }

  public PlainTable upsert(String schema, String... rows) {
    return write("upsert", rows(schema, rows));
  }

  public PlainTable write(String operation, Dataset<Row> rows) {
    save(
        giveway,
        operation,
        rows,
        Map.of(TestTable.STRATEGY_OPTION, giveway.conf().get(TestTable.STRATEGY_OPTION)));
    return this;
  }

  public PlainTable writeByStock(String operation, Dataset<Row> rows) {
    save(stock, operation, stock.createDataFrame(rows.collectAsList(), rows.schema()), Map.of());
    return this;
  }

  /** One batch of a stream of its own, so that the rows may have any schema. */
  public PlainTable stream(Dataset<Row> rows) {
    String input = path + "-" + UUID.randomUUID();
    rows.coalesce(1).write().parquet(input);
    StreamingQuery query =
        giveway
            .readStream()
            .schema(rows.schema())
            .parquet(input)
            .writeStream()
            .format("hudi")
            .options(options)
            .option(TestTable.STRATEGY_OPTION, giveway.conf().get(TestTable.STRATEGY_OPTION))
            .option(StreamOptions.RETRIES.key(), "1")
            .option("checkpointLocation", input + "-checkpoint")
            .trigger(Trigger.AvailableNow())
            .start(path);
    try {
      query.awaitTermination();
    } catch (StreamingQueryException e) {
      throw new IllegalStateException(e);
    }
    return this;
  }

  /** Runs a statement through Giveway, in which {@code $t} is the table. */
  public List<Row> sql(String statement) {
    SparkSession.setActiveSession(giveway);
    giveway.sessionState().catalog().dropTable(new TableIdentifier(name), true, false);
    giveway.sql("CREATE TABLE %s USING hudi LOCATION '%s'".formatted(name, path));
    return giveway.sql(statement.replace("$t", name)).collectAsList();
  }

  public Dataset<Row> read() {
    return read(Map.of());
  }

  public Dataset<Row> read(Map<String, String> query) {
    SparkSession.setActiveSession(giveway);
    return giveway.read().format("hudi").options(query).load(path);
  }

  public Dataset<Row> readByStock() {
    SparkSession.setActiveSession(stock);
    return stock.read().format("hudi").load(path);
  }

  /** Some columns of each row as text, such as {@code 1|null|2.50}. */
  public static List<String> lines(Dataset<Row> rows, String... columns) {
    return rows
        .selectExpr(
            Arrays.stream(columns).map("CAST(%s AS STRING)"::formatted).toArray(String[]::new))
        .collectAsList()
        .stream()
        .map(row -> row.mkString("|"))
        .toList();
  }

  public GuardedTable guarded() {
    return GuardedTable.open(
        Sessions.context(giveway, path), TableSetup.ofJob(path, Sessions.hadoop(giveway), options));
  }

  /** The base files of the latest slices. */
  public List<Path> baseFiles() {
    GuardedTable table = guarded();
    Timeline now = table.timeline();
    return table.slices(now, table.partitions(now)).values().stream()
        .flatMap(slice -> slice.getBaseFile().toJavaOptional().stream())
        .map(file -> Path.of(file.getStoragePath().toUri().getPath()))
        .toList();
  }

  private void save(
      SparkSession spark, String operation, Dataset<Row> rows, Map<String, String> more) {
    SparkSession.setActiveSession(spark);
    rows.coalesce(1)
        .write()
        .format("hudi")
        .options(options)
        .options(more)
        .option(TestTable.OPERATION, operation)
        .mode(SaveMode.Append)
        .save(path);
  }
}
