package io.giveway.utilities.internal.verify;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.OptionsCommand;
import io.giveway.utilities.internal.streamer.SourceSnapshot;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Compares a table with the database table or Hudi table that it is loaded from. */
@CommandLine.Command(
    name = "verify",
    description =
        "Compare a table with its JDBC source or its source table, and list the keys that differ. Changes nothing.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:the table equals its source",
      "1:the table or its source could not be read",
      "2:invalid flags or options",
      "3:the table differs from its source"
    })
public final class VerifyCommand extends OptionsCommand {
  @Option(
      names = {"--base-path", "--target-base-path"},
      required = true,
      paramLabel = "PATH",
      description = "The table's folder.")
  String basePath = "";

  @Option(
      names = "--source-class",
      paramLabel = "CLASS",
      description =
          "jdbc or hudi. Default: the source whose properties are set. Use jdbc for a Debezium mirror.")
  String source = "";

  @Option(
      names = "--transformer-class",
      split = ",",
      paramLabel = "CLASS",
      description = "The streamer's transformers, to apply to the source's rows before comparing.")
  List<String> transformers = new ArrayList<>();

  @Option(
      names = "--max-keys",
      paramLabel = "N",
      description = "The maximum number of keys to list. Default: 100.")
  int maxKeys = 100;

  @Override
  public Integer call() {
    String path = qualified("--base-path", basePath);
    List<String> key = new TableProperties(path, hadoop()).requireKeyFields();
    if (maxKeys < 0) {
      throw new GivewayException("--max-keys must be 0 or more.");
    }
    SourceSnapshot snapshot = new SourceSnapshot(source, transformers, options(), hadoop());
    try (JobSpark spark = new JobSpark("giveway-verify", JobSpark.extensions())) {
      spark.session().sparkContext().setJobDescription(path + ": verify");
      Dataset<Row> table = spark.session().read().format("hudi").load(path);
      return new Comparison(snapshot.read(spark.session(), path, table.schema()), table, key)
              .report(maxKeys, this::print)
          ? Launch.OK
          : Launch.ALERT;
    }
  }
}
