package io.giveway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.streaming.ReportsSinkMetrics;
import org.apache.spark.sql.execution.streaming.StreamingQueryWrapper;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** A folder of JSON files as a stream's input: each file is one micro-batch. */
public final class Feed {
  private final TestTable table;
  private final Path input;
  private final Path checkpoint;
  private int files;

  public Feed(Path folder, TestTable table) {
    this.table = table;
    this.input = folder.resolve("input");
    this.checkpoint = folder.resolve("checkpoint");
    input.toFile().mkdirs();
  }

  public Path input() {
    return input;
  }

  public Path checkpoint() {
    return checkpoint;
  }

  /** Adds a batch, which the table is then expected to hold. */
  public Feed add(long... ids) {
    List<Row> rows = table.rows(ids);
    table.expect(rows);
    return add(rows);
  }

  public Feed add(List<Row> rows) {
    try {
      Path hidden =
          Files.write(
              input.resolve(".next"),
              rows.stream()
                  .map(
                      row ->
                          "{\"id\":%d,\"part\":\"%s\",\"val\":\"%s\",\"ts\":%d}"
                              .formatted(row.get(0), row.get(1), row.get(2), row.get(3)))
                  .toList());
      Files.setLastModifiedTime(hidden, FileTime.from(Instant.now().minusSeconds(10_000 - files)));
      Files.move(hidden, input.resolve("batch-" + files++ + ".json"));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Dataset<Row> read(SparkSession spark, Path input) {
    return spark
        .readStream()
        .schema(TestTable.SCHEMA)
        .option("maxFilesPerTrigger", 1)
        .json(input.toUri().toString());
  }

  public DataStreamWriter<Row> stream() {
    return read(TestSpark.session(), input)
        .writeStream()
        .option("checkpointLocation", checkpoint.toString());
  }

  public DataStreamWriter<Row> writer() {
    return stream().format("hudi").options(table.options());
  }

  public StreamingQuery start() {
    return writer().start(table.path());
  }

  /** Runs a query over all input so far, and returns it ended. */
  public StreamingQuery drain() throws StreamingQueryException {
    StreamingQuery query = writer().trigger(Trigger.AvailableNow()).start(table.path());
    assertThat(query.awaitTermination(180_000)).isTrue();
    return query;
  }

  /**
   * The sink's metrics at this moment, where the query's progress has those of its last trigger.
   */
  public static Map<String, String> metrics(StreamingQuery query) {
    return ((ReportsSinkMetrics) ((StreamingQueryWrapper) query).streamingQuery().sink()).metrics();
  }

  public static long metric(StreamingQuery query, String name) {
    return Long.parseLong(metrics(query).getOrDefault(name, "0"));
  }
}
