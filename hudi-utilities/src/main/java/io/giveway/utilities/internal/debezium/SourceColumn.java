package io.giveway.utilities.internal.debezium;

import io.giveway.spark.internal.shim.Catalyst;
import java.io.Serializable;
import org.apache.spark.sql.types.DataType;

/**
 * A column of the database's table, as its events describe it.
 *
 * @param type the Spark type of a new column, as DDL; empty if the events have no schema
 * @param unit the logical type of a date or a time; otherwise empty
 * @param filled whether adding the column gives existing rows a value (a default, or NOT NULL)
 */
record SourceColumn(String name, String type, String unit, boolean filled) implements Serializable {
  static SourceColumn of(String name, ConnectType type) {
    return new SourceColumn(
        name,
        type.base().isEmpty() ? "" : type.real().catalogString(),
        type.logical().startsWith(ConnectType.TIME) ? type.logical() : "",
        type.filled());
  }

  /** Whether a change of the column's type from the older one leaves every value as it is. */
  boolean keepsValuesOf(SourceColumn older) {
    if (type.isEmpty()
        || older.type.isEmpty()
        || (type.equals(older.type) && unit.equals(older.unit))) {
      return true;
    }
    String exact = "int|bigint|decimal.*";
    return type.matches(exact)
        && older.type.matches(exact)
        && Catalyst.canUpCast(DataType.fromDDL(older.type), DataType.fromDDL(type));
  }
}
