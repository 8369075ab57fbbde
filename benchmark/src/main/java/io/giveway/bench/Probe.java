package io.giveway.bench;

import io.giveway.table.internal.util.Threads;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** The measurements other than trials. Arguments: probe, S3 endpoint, folder and Kafka brokers. */
public enum Probe {
  PLANNING,
  BACKLOG,
  FILES,
  READING,
  CHAIN,
  TABLES,
  S3;

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[2]);
    String report =
        switch (valueOf(args[0])) {
          case PLANNING -> ScaleProbes.planning(folder);
          case BACKLOG -> ScaleProbes.backlog(folder);
          case FILES -> FileProbes.fileCount(folder);
          case READING -> StreamerProbes.reading(folder);
          case CHAIN -> ChainProbe.run(folder, args[3]);
          case TABLES -> StreamerProbes.tables(folder);
          case S3 -> FileProbes.s3(args[1]);
        };
    Files.writeString(folder.resolve(Trial.RESULT), report);
    Runtime.getRuntime().halt(0);
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The most heap, in megabytes, that is in use after a full collection while the work runs. */
  static double liveHeap(Callable<?> work) throws InterruptedException, ExecutionException {
    FutureTask<?> task = new FutureTask<>(work);
    Threads.daemons("probe").newThread(task).start();
    double most = 0;
    do {
      most = Math.max(most, HeapWatch.liveMegabytes());
      TimeUnit.MILLISECONDS.sleep(500);
    } while (!task.isDone());
    task.get();
    return most;
  }

  static String compare(String measure, String first, double one, String second, double other) {
    return String.format(
        Locale.ROOT,
        "- %s: %.2f %s, %.2f %s; ratio %.2f%n",
        measure,
        one,
        first,
        other,
        second,
        other / one);
  }
}
