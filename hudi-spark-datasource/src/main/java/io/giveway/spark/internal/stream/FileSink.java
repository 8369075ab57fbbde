package io.giveway.spark.internal.stream;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.FileOptions;
import io.giveway.clustering.internal.config.Refusals;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.rolling.RollingFiles;
import io.giveway.spark.internal.service.Counters;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.streaming.OutputMode;

/** The sink of rolling files. */
final class FileSink extends QuerySink {
  private final SparkSession spark;
  private final Map<String, String> options;
  private final List<String> partitionColumns;
  private final String folder;

  private FileSink(
      SparkSession spark,
      Map<String, String> options,
      List<String> partitionColumns,
      String folder) {
    super(spark);
    this.spark = spark;
    this.options = options;
    this.partitionColumns = partitionColumns;
    this.folder = folder;
  }

  /** The options' keys are in lower case. */
  static Sink of(
      SparkSession spark,
      Map<String, String> options,
      List<String> partitionColumns,
      OutputMode mode) {
    Settings settings = Settings.of(options);
    Refusals.checkValues(settings);
    FileOptions.all().forEach(settings::get);
    if (!mode.equals(OutputMode.Append())) {
      throw new GivewayException(
          "Output mode is %s, but files can only be appended to. Use append.".formatted(mode));
    }
    String path =
        settings
            .text("path")
            .orElseThrow(
                () ->
                    new GivewayException("Option path is missing. Give the folder to start(...)."));
    return new FileSink(
        spark, options, partitionColumns, RollingFiles.check(spark, settings, path));
  }

  @Override
  Run start(QueryRun query, Counters counters) {
    Settings settings = Settings.of(SinkOptions.resolve(options, query.plan()));
    Lines lines = new Lines(spark, query.plan().schema(), partitionColumns, settings);
    CheckpointFolder stored = query.checkpoint().child("giveway-files");
    return new FileRun(
        query,
        FileStates.claim(stored),
        lines,
        new RollingFiles(spark, settings, lines.format(), query.id()),
        folder,
        PartitionCommit.of(
            spark,
            settings,
            new FolderOutput(spark, folder, lines.partitionColumns(), settings, stored),
            counters),
        settings);
  }

  @Override
  public String toString() {
    return "GivewayFiles[" + folder + "]";
  }
}
