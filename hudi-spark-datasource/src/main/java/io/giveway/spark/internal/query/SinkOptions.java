package io.giveway.spark.internal.query;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.config.Settings;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A sink's options, with those that the query implies. */
public final class SinkOptions {
  private static final String ALIAS = "semantics";

  private SinkOptions() {}

  /** Resolves the alias {@code semantics}, and takes event time from {@code withWatermark}. */
  public static Map<String, String> resolve(Map<String, String> given, LogicalPlan query) {
    Map<String, String> options = new HashMap<>(given);
    String semantics = StreamOptions.SEMANTICS.key();
    given.forEach(
        (key, value) -> {
          if (key.equalsIgnoreCase(ALIAS)
              && !options.computeIfAbsent(semantics, absent -> value).equalsIgnoreCase(value)) {
            throw new GivewayException(
                "Options %s and %s are the same option, with different values. Keep one."
                    .formatted(ALIAS, semantics));
          }
        });
    if (PartitionCommit.isOn(Settings.of(options))) {
      Catalyst.ifWatermarked(
          query,
          (column, delay) -> {
            options.putIfAbsent(PartitionOptions.EVENT_TIME_FIELD.key(), column);
            options.putIfAbsent(PartitionOptions.LATENESS.key(), delay + " ms");
          });
    }
    return options;
  }
}
