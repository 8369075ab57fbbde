package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.support.ColumnTypes;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.HoodieCatalogTable;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.hudi.HoodieSqlCommonUtils;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/**
 * Rejects a {@code PARTITION (...)} clause for which Hudi would drop the wrong rows, or none. Hudi
 * treats the text of the values as a folder name, splits that name at each comma, and treats an
 * asterisk as a wildcard.
 */
record PartitionSpecCheck(SparkSession spark, TableIdentifier name) {
  void check(scala.collection.immutable.Map<String, String> spec) {
    HoodieCatalogTable table = HoodieCatalogTable.apply(spark, name);
    Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    given.putAll(ScalaCollections.map(spec));
    Map<String, String> values = new HashMap<>();
    Column named = functions.lit(true);
    boolean allNonEmptyStrings = true;
    for (StructField column : table.partitionSchema().fields()) {
      String value = given.get(column.name());
      if (value == null) {
        return; // Hudi itself rejects a clause that omits a partition column.
      }
      values.put(column.name(), value);
      allNonEmptyStrings &= column.dataType() instanceof StringType && !value.isEmpty();
      named = named.and(equalTo(column, value));
    }
    String folder =
        HoodieSqlCommonUtils.makePartitionPath(table, ScalaCollections.immutable(values));
    if (folder.contains(",")) { // guard: partition-comma
      throw new GivewayException(
          "Hudi would split the partition '%s' at its commas into a list of others, and drop those partitions. Nothing was changed. Use DELETE with these values."
              .formatted(folder));
    }
    if (folder.matches("(?s).*(\\*|%2A).*")
        && !spark.table(name.quotedString()).where(named).isEmpty()) { // guard: partition-star
      throw new GivewayException(
          "The table has the partition '%s', but Hudi would mistake its name for a pattern, and drop every partition that matches. Nothing was changed. Use DELETE with these values."
              .formatted(folder));
    }
    Column stored = functions.col(HoodieRecord.PARTITION_PATH_METADATA_FIELD);
    List<Row> elsewhere =
        allNonEmptyStrings
            ? List.of()
            : spark
                .table(name.quotedString())
                .where(named.and(stored.notEqual(folder)).and(stored.notEqual("")))
                .select(stored)
                .takeAsList(1);
    if (!elsewhere.isEmpty()) { // guard: partition-spec
      throw new GivewayException(
          "Hudi would drop the folder '%s', but rows with these values are in '%s'. Nothing was changed. Format the values as in the name of the second folder, or use DELETE."
              .formatted(folder, elsewhere.get(0).getString(0)));
    }
  }

  /** Returns a predicate that matches no row if the text is not a value of the column's type. */
  private static Column equalTo(StructField column, String value) {
    return functions.expr(
        "%s = try_cast(%s AS %s)"
            .formatted(
                ColumnTypes.quoted(column.name()),
                ColumnTypes.literal(value),
                column.dataType().sql()));
  }
}
