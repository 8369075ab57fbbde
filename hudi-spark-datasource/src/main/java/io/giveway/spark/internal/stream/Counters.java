package io.giveway.spark.internal.stream;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** What a query's progress shows under {@code sink.metrics}, counted since the query started. */
final class Counters {
  enum Counter {
    PLANS_COMMITTED("plansCommitted"),
    PLANS_GIVEN_WAY("plansGivenWay"),
    PLANS_FAILED("plansFailed"),
    COMPACTIONS_FAILED("compactionsFailed"),
    WRITES_RUN_AGAIN("writesRunAgain");

    private final String key;

    Counter(String key) {
      this.key = key;
    }
  }

  private final Map<Counter, Long> counts = new ConcurrentHashMap<>();

  void add(Counter counter) {
    counts.merge(counter, 1L, Long::sum);
  }

  Map<String, String> asMap() {
    Map<String, String> metrics = new TreeMap<>();
    for (Counter counter : Counter.values()) {
      metrics.put(counter.key, counts.getOrDefault(counter, 0L).toString());
    }
    return metrics;
  }
}
