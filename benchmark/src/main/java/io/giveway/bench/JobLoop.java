package io.giveway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.table.internal.util.Threads;
import io.giveway.utilities.HoodieClusteringJob;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs the offline clustering job in a loop, in a separate JVM that ends with the trial's JVM. */
public final class JobLoop {
  private static final String READY = "ready";

  private JobLoop() {}

  /** Takes the job's flags. */
  public static void main(String[] args) throws InterruptedException {
    ProcessHandle.current()
        .parent()
        .ifPresent(trial -> trial.onExit().thenRun(() -> Runtime.getRuntime().halt(0)).isDone());
    Trial.spark(Map.of()); // Each run of the job uses this session.
    System.out.println(READY);
    while (true) {
      HoodieClusteringJob.main(args);
      TimeUnit.SECONDS.sleep(1);
    }
  }

  /** Returns once the job's Spark is up. */
  static Process start(String table, Map<String, String> options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            JobLoop.class.getName(),
            "-sp",
            table,
            "-m",
            "scheduleAndExecute"));
    options.forEach((key, value) -> command.add("--hoodie-conf=" + key + "=" + value));
    Process job =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    BufferedReader out = job.inputReader(UTF_8);
    if (out.lines().noneMatch(READY::equals)) {
      throw new IOException("The clustering job has not started");
    }
    Threads.daemons("job-output").newThread(() -> out.lines().forEach(System.out::println)).start();
    return job;
  }
}
