package io.giveway.spark.internal.read;

import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.BaseHoodieTableFileIndex;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/**
 * Tells whether Hudi derives the right partition values from a table's folder names. Hudi cannot
 * parse a timestamp back, decodes {@code %41} to {@code A}, cuts a value at {@code =}, and uses one
 * folder for null and the empty string. The data files have the values as they were written.
 */
final class PartitionFolders {
  private final HoodieFileIndex hudi;
  private final HoodieTableConfig table;
  private final List<StructField> columns;

  PartitionFolders(HoodieFileIndex hudi) {
    this.hudi = hudi;
    this.table = hudi.metaClient().getTableConfig();
    this.columns = List.of(hudi.partitionSchema().fields());
  }

  boolean areNested() {
    return columns.stream().anyMatch(column -> column.name().contains("."));
  }

  /** Whether the query has to take the partition columns from the files. */
  boolean areMisleading(List<Expression> partitionFilters) {
    if (columns.isEmpty() || !areInFiles()) {
      return false;
    }
    // Without the metadata table, Hudi lists only the folder that such a filter names.
    boolean named =
        !table.isMetadataTableAvailable()
            && partitionFilters.stream().anyMatch(EqualTo.class::isInstance);
    return !havePlainTypes() || (!named && !list(List.of()).stream().allMatch(this::isPlain));
  }

  /** Tests folders against filters on the partition columns. A misleading folder always passes. */
  Predicate<String> matching(List<Expression> partitionFilters) {
    if (partitionFilters.isEmpty() || !havePlainTypes()) {
      return folder -> true;
    }
    Set<String> matches = Set.copyOf(list(partitionFilters));
    return folder -> matches.contains(folder) || !isPlain(folder);
  }

  /** Stock Hudi already reads from the files if the key generator is timestamp-based or custom. */
  private boolean areInFiles() {
    return !table.shouldDropPartitionColumns()
        && table.getBootstrapBasePath().isEmpty()
        && !areNested()
        && !Objects.toString(table.getKeyGeneratorClassName(), "")
            .matches(".*\\.(TimestampBased|Custom)(Avro)?KeyGenerator")
        && !Settings.of(ScalaCollections.map(hudi.options()))
            .is(DataSourceReadOptions.EXTRACT_PARTITION_VALUES_FROM_PARTITION_PATH().key(), "true");
  }

  private boolean havePlainTypes() {
    return columns.stream()
        .map(StructField::dataType)
        .allMatch(
            type ->
                type instanceof IntegralType
                    || type instanceof StringType
                    || type instanceof DateType
                    || type instanceof BooleanType);
  }

  private boolean isPlain(String folder) {
    String[] levels = folder.split("/", -1);
    boolean hiveStyle = Boolean.parseBoolean(table.getHiveStylePartitioningEnable());
    if (levels.length != columns.size()) {
      return columns.size() == 1 && !folder.matches(".*[%=].*");
    }
    return IntStream.range(0, levels.length)
        .allMatch(
            level -> {
              StructField column = columns.get(level);
              String value =
                  hiveStyle
                      ? StringUtils.removeStart(levels[level], column.name() + "=")
                      : levels[level];
              return !(column.dataType() instanceof StringType) || isPlainText(value);
            });
  }

  private boolean isPlainText(String value) {
    return !value.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH)
        && !value.equals(PartitionPathEncodeUtils.DEPRECATED_DEFAULT_PARTITION_PATH)
        && !value.contains("=")
        && (!value.contains("%") || Boolean.parseBoolean(table.getUrlEncodePartitioning()));
  }

  private List<String> list(List<Expression> partitionFilters) {
    return ScalaCollections.list(hudi.getPartitionPaths(ScalaCollections.seq(partitionFilters)))
        .stream()
        .map(BaseHoodieTableFileIndex.PartitionPath::getPath)
        .toList();
  }
}
