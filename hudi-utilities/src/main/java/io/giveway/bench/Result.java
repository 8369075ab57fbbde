package io.giveway.bench;

import java.util.List;
import java.util.Map;

/**
 * What one trial measured. Times are in seconds.
 *
 * @param metrics the sink's, at the end of the last batch
 */
record Result(
    Workload workload,
    Contender contender,
    double total,
    List<Batch> batches,
    long failedWrites,
    long wrongRows,
    long filesAtEnd,
    long filesWhenQuiet,
    Map<String, String> metrics,
    Scan before,
    Scan after) {
  /** The first batches load classes and compile code. */
  static final int WARM_UP = 2;

  /** One batch. Its time runs until the next one starts, so that it includes a publish. */
  record Batch(double start, double time) {}

  /** A filter on the sort column. Files are counted for Spark's own scans only. */
  record Scan(long files, double time) {}

  /** A quantile of the batch times after the warm-up, by nearest rank. */
  double batchTime(double quantile) {
    double[] times = batches.stream().skip(WARM_UP).mapToDouble(Batch::time).sorted().toArray();
    return times.length == 0 ? Double.NaN : times[(int) Math.ceil(quantile * times.length) - 1];
  }

  double metric(String name) {
    return Double.parseDouble(metrics.getOrDefault(name, "NaN"));
  }
}
