package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hudi.avro.model.HoodieClusteringStrategy;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;

/** Reads and checks the columns that clustering sorts by. */
public final class SortColumns {
  private static final String KEY = HoodieClusteringConfig.PLAN_STRATEGY_SORT_COLUMNS.key();

  private SortColumns() {}

  /** Throws if Hudi cannot sort a column along a curve, which would fail every plan. */
  public static void check(Settings settings, StructType rows) {
    String layout = HoodieClusteringConfig.LAYOUT_OPTIMIZE_STRATEGY.key();
    List<String> sorted = Settings.split(settings.text(KEY).orElse(""));
    if (sorted.size() < 2
        || settings.text(layout).filter(name -> !name.equalsIgnoreCase("linear")).isEmpty()) {
      return;
    }
    for (StructField column : rows.fields()) {
      if (sorted.contains(column.name())
          && (column.dataType() instanceof TimestampNTZType
              || !(column.dataType() instanceof AtomicType))) {
        throw new GivewayException(
            "Option %s names %s, whose type %s Hudi cannot sort along a curve. Cast it, leave it out, or set %s=linear."
                .formatted(KEY, column.name(), column.dataType().simpleString(), layout));
      }
    }
  }

  /** Returns the sort columns that a plan's strategy lists. */
  public static List<String> of(HoodieClusteringStrategy strategy) {
    Map<String, String> options =
        Objects.requireNonNullElse(strategy.getStrategyParams(), Map.of());
    return Settings.split(options.getOrDefault(KEY, ""));
  }
}
