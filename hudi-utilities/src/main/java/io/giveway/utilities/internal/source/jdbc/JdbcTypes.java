package io.giveway.utilities.internal.source.jdbc;

import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.source.SourceReader;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;

/** Chooses the types in which to read columns: Spark's own, unless they would change a value. */
final class JdbcTypes {
  private JdbcTypes() {}

  /**
   * Returns the schema to read, with each column's SQL type name and scale in its metadata.
   *
   * @param comparedWith the columns of a table that the rows are compared with. Some types are then
   *     read as text.
   */
  static StructType of(Database database, String table, StructType spark, StructType comparedWith) {
    return database.ask(
        connection -> {
          try (PreparedStatement none = database.selectNothing(connection, table)) {
            ResultSetMetaData about = none.executeQuery().getMetaData();
            StructType all = new StructType();
            for (int i = 1; i <= spark.size(); i++) {
              StructField field = spark.fields()[i - 1];
              String name = about.getColumnTypeName(i).toLowerCase(Locale.ROOT);
              Optional<DataType> stored = ColumnNames.typeOf(field.name(), comparedWith);
              DataType type =
                  type(
                      field.dataType(),
                      StringUtils.removeStart(name, "_"),
                      database.isMysql(),
                      stored);
              int scale =
                  database.isMysql() && name.equals("datetime")
                      ? Math.max(0, about.getPrecision(i) - 20)
                      : about.getScale(i);
              MetadataBuilder metadata =
                  new MetadataBuilder()
                      .putString(SourceReader.SQL_TYPE, name)
                      .putLong(SourceReader.SQL_SCALE, scale);
              all = all.add(field.name(), type, true, metadata.build());
            }
            return all;
          }
        });
  }

  static long scale(StructField column) {
    return column.metadata().getLong(SourceReader.SQL_SCALE);
  }

  private static DataType type(
      DataType spark, String name, boolean mysql, Optional<DataType> stored) {
    if (spark instanceof ArrayType array) {
      return DataTypes.createArrayType(
          type(
              array.elementType(),
              name,
              mysql,
              stored.map(type -> type instanceof ArrayType list ? list.elementType() : type)));
    } else if (spark instanceof TimestampType
        && name.matches(mysql ? "datetime" : "timestamp|date|(small)?datetime2?")) {
      return DataTypes.TimestampNTZType;
    } else if (stored.isEmpty()) {
      return spark;
    } else if (spark instanceof DecimalType
        || (name.equals("time") && !(stored.get() instanceof TimestampType))) {
      return DataTypes.StringType;
    }
    return mysql && stored.get() instanceof IntegralType && name.matches("year|tinyint|bit")
        ? DataTypes.LongType
        : spark;
  }
}
