package io.giveway.bench;

import io.giveway.clustering.internal.config.ClassNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A way to stream upserts into a table that is clustered beside the stream. */
enum Contender {
  GIVEWAY,
  GIVEWAY_TAKE_TURNS,
  GIVEWAY_EXACTLY_ONCE,
  GIVEWAY_NO_CLUSTERING,
  HUDI_NO_CLUSTERING,
  HUDI_INLINE,
  HUDI_ASYNC,
  HUDI_ASYNC_ALLOW,
  DELTA,
  ICEBERG;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean isGiveway() {
    return name().startsWith("GIVEWAY");
  }

  /** The jars to add to stock Spark and Hudi, as Maven coordinates. */
  List<String> artifacts() {
    return switch (this) {
      case DELTA -> List.of("io.delta:delta-spark_2.12:3.3.2", "io.delta:delta-storage:3.3.2");
      case ICEBERG -> List.of("org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.12.0");
      default -> List.of();
    };
  }

  Format format(Path folder) {
    return switch (this) {
      case DELTA -> MergeFormat.delta(folder);
      case ICEBERG -> MergeFormat.iceberg(folder);
      default -> new HudiFormat(this, folder);
    };
  }

  Map<String, String> hudiOptions() {
    String async = "hoodie.clustering.async.enabled";
    String strategy = "hoodie.clustering.updates.strategy";
    return switch (this) {
      case GIVEWAY -> Map.of(async, "true", strategy, ClassNames.STRATEGY);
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
      case HUDI_NO_CLUSTERING, DELTA, ICEBERG -> Map.of();
    };
  }
}
