package io.giveway.spark.internal.service;

import com.codahale.metrics.MetricRegistry;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.metrics.MetricsSystem;

/**
 * A stream's metrics, since it started. Spark's metrics system and a query's progress show them.
 */
public final class Counters implements org.apache.spark.metrics.source.Source, AutoCloseable {
  /** The metrics. Their names are API. */
  public enum Counter {
    PLANS_COMMITTED("plansCommitted"),
    PLANS_GIVEN_WAY("plansGivenWay"),
    PLANS_FAILED("plansFailed"),
    COMPACTIONS_FAILED("compactionsFailed"),
    WRITES_RUN_AGAIN("writesRunAgain"),
    BYTES_REWRITTEN("bytesRewritten"),
    BYTES_WASTED("bytesWasted"),
    LOCK_WAIT_MS("lockWaitMs"),
    PAUSED_MS("pausedMs"),
    LONGEST_PAUSE_MS("longestPauseMs"),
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
  private final MetricRegistry registry = new MetricRegistry();
  private final MetricsSystem system = SparkEnv.get().metricsSystem();
  private final String name;

  /** Registers the source {@code giveway.<name>.sink}. */
  public Counters(String name) {
    this.name = name;
    for (Counter counter : Counter.values()) {
      com.codahale.metrics.Gauge<Long> gauge = () -> get(counter);
      registry.register(counter.key, gauge);
    }
    system.registerSource(this);
  }

  public void add(Counter counter) {
    add(counter, 1);
  }

  public void add(Counter counter, long amount) {
    counts.merge(counter, amount, Long::sum);
  }

  public void set(Counter counter, long value) {
    counts.put(counter, value);
  }

  /** Makes a metric one that is computed when it is read. */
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
    return metrics;
  }

  @Override
  public String sourceName() {
    // Spark removes a source by the prefix of its metrics, so no name may begin another.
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
