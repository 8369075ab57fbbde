package io.giveway.bench;

import io.giveway.clustering.GivewayException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;

/** The flags that the benchmark hands on to each trial. */
final class TrialFlags {
  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description =
          "Where results go. Trials that it already has are not run again. Default: bench-results.")
  Path dir = Path.of("bench-results");

  @Option(
      names = "--batches",
      paramLabel = "N",
      description = "The number of batches. Default: depends on the workload.")
  int batches;

  @Option(
      names = "--percent",
      paramLabel = "N",
      description = "Use this share of the rows, to try things out. Default: 100.")
  int percent = 100;

  @Option(
      names = "--skip-quiet",
      description =
          "Do not wait for clustering to end after a stream, nor time the filter. Saves about a minute a trial.")
  boolean skipQuiet;

  @Option(
      names = "--s3-endpoint",
      paramLabel = "URL",
      description =
          "For the workload recent-s3 and the probe s3: the address that scripts/s3-server prints.")
  String endpoint = "";

  Input input(Workload workload) {
    if (batches < 0 || percent < 1 || percent > 100) {
      throw new GivewayException("--batches must be 1 or more, and --percent from 1 to 100.");
    }
    return Input.of(workload, batches, percent);
  }

  List<String> asArguments() {
    return List.of(
        "--dir=" + dir,
        "--batches=" + batches,
        "--percent=" + percent,
        "--skip-quiet=" + skipQuiet,
        "--s3-endpoint",
        endpoint);
  }
}
