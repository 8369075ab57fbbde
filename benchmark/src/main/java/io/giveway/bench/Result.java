package io.giveway.bench;

import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one trial measured. Times are in seconds.
 *
 * @param run trials with the same number ran one after the other, and are compared
 * @param metrics the sink's metrics at the end of the last batch
 * @param read the time to read every row at the end
 * @param largestFile the largest data file that was written, in megabytes
 * @param loaded the size of the data files before the first batch, in megabytes
 * @param quiet the figures that were taken after waiting for clustering to end
 */
public record Result(
    Input input,
    Contender contender,
    Pass pass,
    int run,
    double total,
    List<Batch> batches,
    long failedWrites,
    long wrongRows,
    long filesAtEnd,
    Map<String, String> metrics,
    double read,
    double largestFile,
    double loaded,
    @Nullable Quiet quiet) {
  /**
   * One batch. It lasts until the next one starts, so that it includes a publish.
   *
   * @param calls by area and then by kind, in a counting pass
   * @param heap the most live heap that was sampled in megabytes, or 0
   */
  record Batch(
      int number, double start, double time, Map<String, Map<String, Long>> calls, double heap) {
    double allCalls() {
      return StorageCall.AREAS.stream().mapToDouble(this::callsTo).sum();
    }

    double callsTo(String area) {
      return calls.getOrDefault(area, Map.of()).values().stream().mapToLong(n -> n).sum();
    }

    double callsOf(String kind) {
      return calls.values().stream().mapToLong(kinds -> kinds.getOrDefault(kind, 0L)).sum();
    }
  }

  /** The table once clustering has done all that it is going to do. */
  record Quiet(long files, Scan before, Scan after) {}

  /** A filter on the sort column. Files are counted for Spark's own scans only. */
  record Scan(long files, double time) {}

  /** The batches after the warm-up. */
  Stream<Batch> warm() {
    return batches.stream().skip(input.workload().warmUp());
  }

  /** A quantile of the batch times after the warm-up, by nearest rank. */
  double batchTime(double quantile) {
    double[] times = warm().mapToDouble(Batch::time).sorted().toArray();
    return times.length == 0 ? Double.NaN : times[(int) Math.ceil(quantile * times.length) - 1];
  }

  /** Returns the mean over the batches after the warm-up, so that infrequent work counts too. */
  double mean(ToDoubleFunction<Batch> value) {
    return warm().mapToDouble(value).average().orElse(Double.NaN);
  }

  double metric(String name) {
    return Double.parseDouble(metrics.getOrDefault(name, "NaN"));
  }
}
