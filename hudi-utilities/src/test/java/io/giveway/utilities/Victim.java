package io.giveway.utilities;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.TestObserver;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A stream, or a job that runs again and again, which stands still at the step that the file {@code
 * <role>.halt} names, to be killed or frozen there. Arguments: the role, then those of {@link
 * StreamApp}.
 */
public final class Victim {
  static final String HALTED = "halted at ";
  static final String RESUMED = "resumed";

  private Victim() {}

  public static void main(String[] args) throws IOException, StreamingQueryException {
    Path folder = Path.of(args[1]);
    Path halt = folder.resolve(args[0] + ".halt");
    TestObserver.onStep(
        (step, instant) -> {
          if (Files.exists(halt.resolve(step.name()))) {
            System.out.println(HALTED + step + " of " + instant);
            while (Files.exists(halt.resolve(step.name()))) {
              LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
            System.out.println(RESUMED);
          }
          if (step == ProtocolStep.GROUP_PREPARED
              && Files.exists(halt.resolve(ProtocolStep.GROUP_CAUGHT_UP.name()))) {
            awaitBatches(
                folder, 6); // A group is caught up beside the writes only if it is far behind.
          }
        });
    if (args[0].equals("stream")) {
      System.setProperty(
          "spark.sql.extensions", ClassNames.HUDI_EXTENSION + "," + ClassNames.EXTENSION);
      StreamApp.run(Arrays.copyOfRange(args, 1, args.length), Trigger.ProcessingTime(0));
      return;
    }
    List<String> flags = new ArrayList<>(List.of("-sp", args[2], "-m", "scheduleAndExecute"));
    Arrays.stream(args).skip(3).forEach(option -> flags.add("--hoodie-conf=" + option));
    SparkSession spark = SparkSession.builder().config(StreamApp.conf()).getOrCreate();
    while (!Files.exists(folder.resolve("job.stop"))) {
      HoodieClusteringJob.main(flags.toArray(String[]::new));
      LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    }
    spark.stop();
  }

  private static void awaitBatches(Path folder, int count) {
    File commits = folder.resolve("checkpoint/commits").toFile();
    IntSupplier latest =
        () ->
            Arrays.stream(commits.list((unused, name) -> name.matches("\\d+")))
                .mapToInt(Integer::parseInt)
                .max()
                .orElse(0);
    for (int end = latest.getAsInt() + count; latest.getAsInt() < end; ) {
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
    }
  }
}
