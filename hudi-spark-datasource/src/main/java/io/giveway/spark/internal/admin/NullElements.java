package io.giveway.spark.internal.admin;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.table.Mergers;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.DefaultSparkRecordMerger;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.OverwriteWithLatestSparkRecordMerger;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * Lets stock Hudi write a table whose arrays contain nulls. Hudi's Avro writer uses a Parquet list
 * layout that cannot hold a null element, so it fails on each file that it rewrites. Hudi's writer
 * of Spark rows can hold one, and a table property selects that writer.
 */
final class NullElements {
  private static final String MERGER = HoodieWriteConfig.RECORD_MERGE_IMPL_CLASSES.key();

  private NullElements() {}

  /** Returns the table properties to set. Scans the table if its array types allow nulls. */
  static Map<String, String> properties(GuardedTable table, Supplier<HoodieEngineContext> spark) {
    String schema = table.config().getSchema();
    if (StringUtils.isEmpty(schema) || table.timeline().completed().isEmpty()) {
      return Map.of();
    }
    HoodieTableConfig stored = table.timeline().metaClient().getTableConfig();
    String predicate =
        hasNull(
            "",
            HoodieSchemaConversionUtils.convertHoodieSchemaToStructType(HoodieSchema.parse(schema)),
            0);
    if (predicate.isEmpty() || stored.contains(MERGER) || Mergers.areCustom(stored)) {
      return Map.of();
    }
    SparkSession session = ((HoodieSparkEngineContext) spark.get()).getSqlContext().sparkSession();
    String path = table.config().getBasePath();
    if (session.read().format("hudi").load(path).where(predicate).isEmpty()) {
      return Map.of();
    }
    return Map.of(
        MERGER,
        DefaultSparkRecordMerger.class.getName()
            + ","
            + OverwriteWithLatestSparkRecordMerger.class.getName());
  }

  /** Returns a SQL predicate for a null element anywhere in the value, or "" if none can occur. */
  private static String hasNull(String value, DataType type, int depth) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields())
          .map(
              field ->
                  hasNull(
                      (value.isEmpty() ? "`" : value + ".`") + field.name() + "`",
                      field.dataType(),
                      depth))
          .filter(predicate -> !predicate.isEmpty())
          .collect(Collectors.joining(" OR "));
    } else if (type instanceof MapType map) {
      return hasNull("map_values(" + value + ")", map.valueType(), false, depth);
    }
    return type instanceof ArrayType list
        ? hasNull(value, list.elementType(), list.containsNull(), depth)
        : "";
  }

  private static String hasNull(String list, DataType elements, boolean nullable, int depth) {
    String element = "element" + depth;
    String predicate =
        Stream.of(nullable ? element + " IS NULL" : "", hasNull(element, elements, depth + 1))
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(" OR "));
    return predicate.isEmpty() ? "" : "exists(%s, %s -> %s)".formatted(list, element, predicate);
  }
}
