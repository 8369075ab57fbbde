package io.giveway.spark.internal.service;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.giveway.clustering.internal.planning.PartitionLayout;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.merge.MergeStatus;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.util.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.hudi.metrics.Metrics;
import org.apache.spark.SparkEnv;
import org.apache.spark.metrics.MetricsSystem;

/** A stream's metrics since it started, shown in Spark's metrics system and in query progress. */
public final class Counters implements org.apache.spark.metrics.source.Source, AutoCloseable {
  /** The metrics. Their names are API. */
  public enum Counter {
    PLANS_COMMITTED("plansCommitted"),
    PLANS_GIVEN_WAY("plansGivenWay"),
    PLANS_FAILED("plansFailed"),
    PLANS_SORTED_BY_COLUMN("plansSortedByColumn"),
    CATCH_UP_FALLBACKS("catchUpFallbacks"),
    COMPACTIONS_FAILED("compactionsFailed"),
    WRITES_RUN_AGAIN("writesRunAgain"),
    SMALL_BATCHES("smallBatches"),
    WARM_BATCHES("warmBatches"),
    FILES_SPLICED("filesSpliced"),
    FILES_NOT_SPLICED("filesNotSpliced"),
    BYTES_REWRITTEN("bytesRewritten"),
    BYTES_WASTED("bytesWasted"),
    LOCK_WAIT_MS("lockWaitMs"),
    PAUSED_MS("pausedMs"),
    LONGEST_PAUSE_MS("longestPauseMs"),
    LAST_PAUSE_MS("lastPauseMs"),
    GROUPS_PREPARING("groupsPreparing"),
    ROWS_BEHIND("rowsBehind"),
    SMALL_FILES_LEFT("smallFilesLeft"),
    OLDEST_STARVED_SECONDS("oldestStarvedSeconds"),
    PARTITION_EVENTS_WAITING("partitionEventsWaiting"),
    PARTITION_EVENTS_DELIVERED("partitionEventsDelivered"),
    PARTITION_POLICY_FAILURES("partitionPolicyFailures");

    private final String key;

    Counter(String key) {
      this.key = key;
    }
  }

  private final Map<Counter, Long> counts = new ConcurrentHashMap<>();
  private final Map<Counter, LongSupplier> gauges = new ConcurrentHashMap<>();
  private final Map<String, LongSupplier> all = new ConcurrentHashMap<>();
  private final MetricRegistry registry = new MetricRegistry();
  private final MetricsSystem system = SparkEnv.get().metricsSystem();
  private final String name;
  private volatile String notSplicedBecause = "";
  private volatile List<PartitionLayout> layouts = List.of();

  /** Registers the source {@code giveway.<name>.sink}. */
  public Counters(String name) {
    this(name, Map.of());
  }

  /** Registers the source with additional metrics, given by name. */
  public Counters(String name, Map<String, LongSupplier> more) {
    this.name = name;
    all.putAll(more);
    for (Counter counter : Counter.values()) {
      all.put(counter.key, () -> get(counter));
    }
    all.forEach((key, value) -> registry.register(key, (Gauge<Long>) value::getAsLong));
    system.registerSource(this);
  }

  public void add(Counter counter) {
    add(counter, 1);
  }

  public void add(Counter counter, long amount) {
    counts.merge(counter, amount, Long::sum);
  }

  /** Counts a batch's merged files, given the {@link MergeStatus#reason} of each. */
  public void addMerges(List<String> reasons) {
    List<String> unspliced =
        reasons.stream().filter(reason -> !reason.equals(MergeStatus.SPLICED)).toList();
    add(Counter.FILES_SPLICED, reasons.size() - unspliced.size());
    add(Counter.FILES_NOT_SPLICED, unspliced.size());
    notSplicedBecause = String.join("; ", new TreeSet<>(unspliced));
  }

  /** Records how long a batch waited for a turn to end. */
  public void addPause(Duration pause) {
    if (!pause.isZero()) {
      add(Counter.PAUSED_MS, pause.toMillis());
      set(Counter.LAST_PAUSE_MS, pause.toMillis());
      counts.merge(Counter.LONGEST_PAUSE_MS, pause.toMillis(), Math::max);
    }
  }

  public void setLayouts(List<PartitionLayout> latest) {
    layouts = latest;
  }

  /**
   * Passes the current values to Hudi's metrics reporters, which read them on their own schedule.
   */
  public void reportTo(GuardedTable table) {
    if (table.config().isMetricsOn()) {
      String prefix = table.config().getMetricReporterMetricsNamePrefix();
      Metrics hudi = Metrics.getInstance(table.config().getMetricsConfig(), table.storage());
      all.forEach(
          (key, value) ->
              hudi.registerGauge(
                  (prefix == null || prefix.isEmpty() ? "" : prefix + ".") + "giveway." + key,
                  value.getAsLong()));
    }
  }

  public void set(Counter counter, long value) {
    counts.put(counter, value);
  }

  /** Makes {@code gauge} compute the metric whenever it is read. */
  public void follow(Counter counter, LongSupplier gauge) {
    gauges.put(counter, gauge);
  }

  public long get(Counter counter) {
    LongSupplier gauge = gauges.get(counter);
    return gauge == null ? counts.getOrDefault(counter, 0L) : gauge.getAsLong();
  }

  public Map<String, String> asMap() {
    Map<String, String> metrics = new TreeMap<>();
    for (Counter counter : Counter.values()) {
      metrics.put(counter.key, String.valueOf(get(counter)));
    }
    if (!notSplicedBecause.isEmpty()) {
      metrics.put("notSplicedBecause", notSplicedBecause);
    }
    Map<String, Long> passed = Threshold.passed();
    if (!passed.isEmpty()) {
      metrics.put("thresholdsPassed", Json.format(passed));
    }
    if (!layouts.isEmpty()) {
      metrics.put("partitions", Json.format(layouts));
    }
    return metrics;
  }

  @Override
  public String sourceName() {
    // Spark removes a source's metrics by prefix, so no name may be a prefix of another.
    return "giveway." + name + ".sink";
  }

  @Override
  public MetricRegistry metricRegistry() {
    return registry;
  }

  @Override
  public void close() {
    system.removeSource(this);
  }
}
