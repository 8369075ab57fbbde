package io.giveway.spark.internal.filesink;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.spark.internal.config.FileOptions;
import io.giveway.spark.internal.query.QuerySink;
import io.giveway.spark.internal.rolling.RollingFiles;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.OutputMode;

/** Builds the sink of rolling files. */
final class FileSink {
  private FileSink() {}

  /** Validates the options, whose keys are in lower case, and returns the sink. */
  static QuerySink of(
      SparkSession spark,
      Map<String, String> options,
      List<String> partitionColumns,
      OutputMode mode) {
    Settings settings = Settings.of(options);
    OptionValidator.checkValues(settings);
    Sessions.hideHeaders(spark, settings);
    FileOptions.ALL.list().forEach(settings::get);
    if (!mode.equals(OutputMode.Append())) {
      throw new GivewayException(
          "Output mode is %s, but files can only be appended to. Use append.".formatted(mode));
    }
    String path =
        settings.require("path", "Option path is missing. Pass the output folder to start(...).");
    String folder = RollingFiles.check(spark, settings, path);
    return new QuerySink(
        spark,
        "GivewayFiles[" + folder + "]",
        (query, counters) ->
            new FileRun(spark, options, partitionColumns, folder, query, counters));
  }
}
