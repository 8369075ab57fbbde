package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.shim.StopSignal;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The {@code stream} command, with the flags of Hudi's {@code HoodieStreamer}. */
@CommandLine.Command(
    name = "stream",
    description = "Stream files, Kafka or a database into a table, with clustering that gives way.",
    exitCodeList = {
      "0:the input was read, or a signal ended the run",
      "1:a batch failed, and committed nothing",
      "2:invalid flags or options"
    })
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
      description = "Default: the existing table's name, or else the folder's name.")
  @Nullable String tableName;

  @Override
  public Integer call() {
    try (StopSignal stop = new StopSignal()) {
      Refusals refusals = new Refusals();
      check(refusals);
      Map<String, String> named =
          tableName == null ? Map.of() : Map.of(StreamSetup.NAME, tableName);
      String path = qualified("--target-base-path", basePath);
      StreamJob.Table table =
          new StreamJob.Table(Optional.empty(), path, Map.copyOf(options()), named, transformers);
      StreamJob job = StreamJob.of(this, table, hadoop(), refusals);
      try (JobSpark spark = new JobSpark("streamer-" + job.setup().name(), sparkFlags())) {
        Optional<Watch> watch = watch(spark.session(), job.name(), path, "");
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
