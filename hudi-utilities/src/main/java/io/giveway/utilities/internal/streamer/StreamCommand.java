package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.shim.StopSignal;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The flags of {@code HoodieStreamer}. */
@CommandLine.Command(
    name = "stream",
    description = "Stream files, Kafka or a database into a table, with clustering that gives way.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:the input was read, or a signal ended the run",
      "1:a round failed, and committed nothing",
      "2:a wrong call"
    },
    modelTransformer = UnsupportedFlags.class)
public final class StreamCommand extends StreamFlags {
  @Option(
      names = "--target-base-path",
      required = true,
      paramLabel = "PATH",
      description = "The table's folder. The first run creates the table.")
  String basePath = "";

  @Option(
      names = "--target-table",
      paramLabel = "NAME",
      description = "Default: the table's name, or that of its folder.")
  @Nullable String tableName;

  @Override
  public Integer call() {
    try (StopSignal stop = new StopSignal()) {
      Refusals refusals = new Refusals();
      check(refusals);
      Map<String, String> named =
          tableName == null ? Map.of() : Map.of(StreamSetup.NAME, tableName);
      StreamJob.Table table =
          new StreamJob.Table(
              Optional.empty(),
              qualified("--target-base-path", basePath),
              Map.copyOf(options()),
              named,
              transformers);
      StreamJob job = StreamJob.of(this, table, hadoop(), refusals);
      try (JobSpark spark = new JobSpark("streamer-" + job.setup().name(), sparkFlags())) {
        Optional<Watch> watch = watch(spark.session(), job.name(), table.path(), "");
        try {
          job.run(spark.session(), stop, watch, this::print);
          return Launch.OK;
        } catch (Throwable e) {
          watch.ifPresent(found -> found.failed(e));
          throw e;
        } finally {
          watch.ifPresent(Watch::close);
        }
      }
    }
  }
}
