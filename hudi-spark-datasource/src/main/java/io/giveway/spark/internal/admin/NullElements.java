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
 * Lets stock Hudi write a table whose lists hold a null. Its writer of Avro records uses a layout
 * of lists that has no room for one, and so fails on each file that it rewrites. Its writer of
 * Spark's rows has room, and a property of the table can choose that one.
 */
final class NullElements {
  private static final String MERGER = HoodieWriteConfig.RECORD_MERGE_IMPL_CLASSES.key();

  private NullElements() {}

  /** The properties that the table needs. It reads the lists, if they allow nulls. */
  static Map<String, String> properties(GuardedTable table, Supplier<HoodieEngineContext> spark) {
    String schema = table.config().getSchema();
    if (StringUtils.isEmpty(schema) || table.timeline().completed().isEmpty()) {
      return Map.of();
    }
    HoodieTableConfig stored = table.timeline().metaClient().getTableConfig();
    String test =
        hasNull(
            "",
            HoodieSchemaConversionUtils.convertHoodieSchemaToStructType(HoodieSchema.parse(schema)),
            0);
    if (test.isEmpty() || stored.contains(MERGER) || Mergers.areCustom(stored)) {
      return Map.of();
    }
    SparkSession session = ((HoodieSparkEngineContext) spark.get()).getSqlContext().sparkSession();
    if (session.read().format("hudi").load(table.config().getBasePath()).where(test).isEmpty()) {
      return Map.of();
    }
    return Map.of(
        MERGER,
        DefaultSparkRecordMerger.class.getName()
            + ","
            + OverwriteWithLatestSparkRecordMerger.class.getName());
  }

  /** SQL that is true if a list within the value has a null; empty if none can. */
  private static String hasNull(String value, DataType type, int depth) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields())
          .map(
              field ->
                  hasNull(
                      (value.isEmpty() ? "`" : value + ".`") + field.name() + "`",
                      field.dataType(),
                      depth))
          .filter(test -> !test.isEmpty())
          .collect(Collectors.joining(" OR "));
    } else if (type instanceof MapType map) {
      return hasNull("map_values(" + value + ")", map.valueType(), false, depth);
    }
    return type instanceof ArrayType list
        ? hasNull(value, list.elementType(), list.containsNull(), depth)
        : "";
  }

  private static String hasNull(String list, DataType elements, boolean counts, int depth) {
    String element = "element" + depth;
    String test =
        Stream.of(counts ? element + " IS NULL" : "", hasNull(element, elements, depth + 1))
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(" OR "));
    return test.isEmpty() ? "" : "exists(%s, %s -> %s)".formatted(list, element, test);
  }
}
