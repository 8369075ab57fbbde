package io.giveway.spark.internal.support;

import io.giveway.spark.internal.shim.Catalyst;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.keygen.KeyGenerator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/**
 * Finds the strings that could give two rows the same key. Hudi formats a key of several fields as
 * {@code a:1,b:2}, uses placeholders for null and the empty string, and escapes nothing.
 */
public record CompositeKey(List<String> fields) {
  private static final List<String> RESERVED =
      List.of(KeyGenerator.NULL_RECORDKEY_PLACEHOLDER, KeyGenerator.EMPTY_RECORDKEY_PLACEHOLDER);

  public boolean hasSeveralFields() {
    return fields.size() > 1;
  }

  public boolean isAmbiguous(String field, String value) {
    return hasSeveralFields()
        && (RESERVED.contains(value) || separatorAfter(field).filter(value::contains).isPresent());
  }

  /**
   * Adds a check to the rows, which fails the job that reads them if a value is ambiguous.
   *
   * @param column maps a field of the key to its path in the rows
   */
  public Dataset<Row> checked(Dataset<Row> rows, UnaryOperator<String> column) {
    Dataset<Row> checked = rows;
    if (hasSeveralFields()) { // guard: ambiguous-key
      Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      types.putAll(ColumnTypes.of(rows.schema()));
      for (String field : fields) {
        if (types.get(column.apply(field)) instanceof StringType) {
          checked = Catalyst.queryable(checked).where(check(field, column.apply(field)));
        }
      }
    }
    return checked;
  }

  /**
   * Returns the check as SQL. {@code spark_partition_id()} makes it non-deterministic, so that
   * Spark does not push it below a filter or a join that removes the row.
   */
  private String check(String field, String path) {
    String value =
        Stream.of(path.split("\\.", 0)).map(ColumnTypes::quoted).collect(Collectors.joining("."));
    String ambiguous =
        Stream.concat(
                RESERVED.stream().map(word -> value + " = " + ColumnTypes.literal(word)),
                separatorAfter(field).stream()
                    .map(text -> "contains(%s, %s)".formatted(value, ColumnTypes.literal(text))))
            .collect(Collectors.joining(" OR "));
    String message =
        "Key column %s has a value with which Hudi could take two rows for one. Nothing was committed. Change the value, so that it is none of %s%s. The value is "
            .formatted(
                field,
                RESERVED,
                separatorAfter(field).map(text -> " and has no '" + text + "'").orElse(""));
    return "IF(%s, CAST(raise_error(concat(%s, left(%s, 100))) AS BOOLEAN), spark_partition_id() >= 0)"
        .formatted(ambiguous, ColumnTypes.literal(message), value);
  }

  private Optional<String> separatorAfter(String field) {
    int next = fields.indexOf(field) + 1;
    return next < fields.size() ? Optional.of("," + fields.get(next) + ":") : Optional.empty();
  }
}
