package io.giveway.differential;

import io.giveway.table.internal.shim.ScalaCollections;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Columns whose values statistics, schemas and encodings find hard. All follow from a row's {@code
 * w}, and are null with it, so the model need not know them.
 */
final class HardValues {
  static final String SCHEMA =
      "d DOUBLE, m DECIMAL(12,2), day DATE, text STRING, nest STRUCT<k: INT, tags: ARRAY<STRING>, prices: MAP<STRING, DECIMAL(9,2)>>";
  private static final StructType COLUMNS = StructType.fromDDL(SCHEMA);

  private HardValues() {}

  static List<@Nullable Object> of(@Nullable String w) {
    if (w == null) {
      return Collections.nCopies(COLUMNS.size(), null);
    }
    int n = Integer.parseInt(w.substring(1)) / 2;
    BigDecimal money = BigDecimal.valueOf((n - 90) * 101L, 2);
    Object[] nest = {
      n,
      ScalaCollections.seq(Collections.nCopies(n % 3, "t" + n)),
      ScalaCollections.immutable(Map.of("net", money))
    };
    return List.of(
        n % 5 == 0 ? Double.NaN : n - 70.5,
        money,
        java.sql.Date.valueOf(LocalDate.ofEpochDay(n * 97L - 9000)),
        text(w),
        new GenericRowWithSchema(nest, (StructType) COLUMNS.apply("nest").dataType()));
  }

  static String text(String w) {
    return w + "é".repeat(w.endsWith("4") ? 3000 : 1);
  }

  /** Empty if the row has the values that go with its {@code w}. */
  static String mismatch(Row row) {
    Row found =
        RowFactory.create(Arrays.stream(COLUMNS.fieldNames()).map(row::<Object>getAs).toArray());
    return found.equals(RowFactory.create(of(row.getAs("w")).toArray()))
        ? ""
        : " but " + StringUtils.abbreviateMiddle(found.toString(), "...", 200);
  }

  /** The assignments of an {@code UPDATE}. */
  static String assignments(String w) {
    String json = new GenericRowWithSchema(of(w).toArray(), COLUMNS).json();
    return Arrays.stream(COLUMNS.fieldNames())
        .map(name -> "%1$s = from_json('%2$s', '%3$s').%1$s".formatted(name, json, SCHEMA))
        .collect(Collectors.joining(", "));
  }
}
