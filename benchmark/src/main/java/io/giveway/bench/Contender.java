package io.giveway.bench;

import io.giveway.clustering.internal.config.ClassNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A system and its setup for streaming upserts into a table, with concurrent clustering. */
enum Contender {
  GIVEWAY,
  GIVEWAY_CATCH_UP,
  GIVEWAY_CATCH_UP_JOB,
  GIVEWAY_TAKE_TURNS,
  GIVEWAY_EXACTLY_ONCE,
  GIVEWAY_NO_CLUSTERING,
  HUDI_NO_CLUSTERING,
  HUDI_INLINE,
  HUDI_ASYNC,
  HUDI_ASYNC_ALLOW,
  DELTA,
  ICEBERG,
  GIVEWAY_MOR,
  DELTA_MOR,
  ICEBERG_MOR;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean isGiveway() {
    return name().startsWith("GIVEWAY");
  }

  boolean catchesUp() {
    return this == GIVEWAY_CATCH_UP || this == GIVEWAY_CATCH_UP_JOB;
  }

  boolean mergesOnRead() {
    return name().endsWith("_MOR");
  }

  /** The jars to add to stock Spark and Hudi, as Maven coordinates. */
  List<String> artifacts() {
    return switch (this) {
      case DELTA, DELTA_MOR ->
          List.of("io.delta:delta-spark_2.12:3.3.2", "io.delta:delta-storage:3.3.2");
      case ICEBERG, ICEBERG_MOR ->
          List.of("org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.12.0");
      default -> List.of();
    };
  }

  BenchTable table(String folder, Workload workload) {
    return switch (this) {
      case DELTA, DELTA_MOR -> new PeerBenchTable(Peer.delta(this, folder), workload);
      case ICEBERG, ICEBERG_MOR -> new PeerBenchTable(Peer.iceberg(this, folder), workload);
      default -> new HudiBenchTable(this, folder, workload);
    };
  }

  Map<String, String> hudiOptions() {
    String async = "hoodie.clustering.async.enabled";
    String strategy = "hoodie.clustering.updates.strategy";
    return switch (this) {
      case GIVEWAY, GIVEWAY_MOR -> Map.of(async, "true", strategy, ClassNames.STRATEGY);
      case GIVEWAY_CATCH_UP -> Map.of(async, "true", strategy, ClassNames.CATCH_UP);
      case GIVEWAY_CATCH_UP_JOB -> Map.of(strategy, ClassNames.CATCH_UP);
      case GIVEWAY_TAKE_TURNS -> Map.of(async, "true", strategy, ClassNames.TAKE_TURNS);
      case GIVEWAY_EXACTLY_ONCE ->
          Map.of(async, "true", "hoodie.giveway.semantics", "EXACTLY_ONCE");
      case GIVEWAY_NO_CLUSTERING -> Map.of(strategy, ClassNames.STRATEGY);
      case HUDI_INLINE -> Map.of("hoodie.clustering.inline", "true");
      case HUDI_ASYNC -> Map.of(async, "true");
      case HUDI_ASYNC_ALLOW ->
          Map.of(
              async,
              "true",
              strategy,
              "org.apache.hudi.client.clustering.update.strategy.SparkAllowUpdateStrategy");
      case HUDI_NO_CLUSTERING, DELTA, ICEBERG, DELTA_MOR, ICEBERG_MOR -> Map.of();
    };
  }
}
