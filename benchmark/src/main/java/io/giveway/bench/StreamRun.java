package io.giveway.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;

/** Streams every batch into a table, one after the other without a gap. */
record StreamRun(
    double total,
    List<Result.Batch> batches,
    Map<String, String> metrics,
    List<StorageCall> calls) {
  /** How long a counting pass waits for the background work of the last batch. */
  private static final Duration AFTERMATH = Duration.ofSeconds(2);

  /** In a counting pass, {@code counted} is the table's folder. */
  static StreamRun of(
      SparkSession spark,
      BenchTable table,
      Input input,
      Path batches,
      Path checkpoint,
      Optional<String> counted)
      throws TimeoutException, InterruptedException {
    long began = System.currentTimeMillis();
    StreamingQuery query =
        table.start(
            spark,
            spark
                .readStream()
                .schema(Input.SCHEMA)
                .option("maxFilesPerTrigger", 1)
                .parquet("file:" + batches)
                .writeStream()
                .option("checkpointLocation", "file:" + checkpoint));
    try (HeapWatch heap =
        new HeapWatch(
            () ->
                counted.isPresent()
                    && input.workload().watchesHeap(running(query), input.batches()))) {
      query.processAllAvailable();
      long ended = System.currentTimeMillis();
      if (counted.isPresent()) {
        TimeUnit.MILLISECONDS.sleep(AFTERMATH.toMillis());
      }
      List<StorageCall> calls = counted.map(CountingFileSystem::calls).orElse(List.of());
      List<StreamingQueryProgress> progress =
          Stream.of(query.recentProgress())
              .filter(one -> one.durationMs().containsKey("addBatch"))
              .toList();
      if (progress.size() != input.batches()) {
        throw new IllegalStateException(
            "The query ran %d of %d batches".formatted(progress.size(), input.batches()));
      }
      List<Result.Batch> measured = new ArrayList<>();
      for (int i = 0; i < progress.size(); i++) {
        long from = start(progress.get(i));
        long to = i + 1 < progress.size() ? start(progress.get(i + 1)) : Long.MAX_VALUE;
        measured.add(
            new Result.Batch(
                i,
                (from - began) / 1e3,
                (Math.min(to, ended) - from) / 1e3,
                tally(calls, from, to),
                heap.most(from, to)));
      }
      return new StreamRun(
          (ended - began) / 1e3,
          measured,
          progress.get(progress.size() - 1).sink().metrics(),
          calls.stream().filter(call -> call.millis() >= began).toList());
    }
  }

  private static long running(StreamingQuery query) {
    StreamingQueryProgress last = query.lastProgress();
    return last == null ? 0 : last.batchId() + 1;
  }

  private static long start(StreamingQueryProgress progress) {
    return Instant.parse(progress.timestamp()).toEpochMilli();
  }

  private static Map<String, Map<String, Long>> tally(List<StorageCall> calls, long from, long to) {
    return calls.stream()
        .filter(call -> call.millis() >= from && call.millis() < to)
        .collect(
            Collectors.groupingBy(
                StorageCall::area,
                TreeMap::new,
                Collectors.groupingBy(StorageCall::kind, Collectors.counting())));
  }
}
