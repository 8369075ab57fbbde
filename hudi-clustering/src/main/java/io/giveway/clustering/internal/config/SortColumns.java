package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import java.util.List;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;

/** Refuses a sort along a curve by a column that Hudi cannot place on one. Each plan would fail. */
public final class SortColumns {
  private SortColumns() {}

  public static void check(Settings settings, StructType rows) {
    String layout = HoodieClusteringConfig.LAYOUT_OPTIMIZE_STRATEGY.key();
    String key = HoodieClusteringConfig.PLAN_STRATEGY_SORT_COLUMNS.key();
    List<String> sorted = Settings.split(settings.text(key).orElse(""));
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
                .formatted(key, column.name(), column.dataType().simpleString(), layout));
      }
    }
  }
}
