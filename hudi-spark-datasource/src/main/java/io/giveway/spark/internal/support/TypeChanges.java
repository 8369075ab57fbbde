package io.giveway.spark.internal.support;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.write.SchemaCheck;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Preserves values when a column's type in a write differs from its type in the table. */
public record TypeChanges(SparkSession spark, TableSetup setup) {
  /**
   * Casts decimals so that Hudi need not change their scale, which it gets wrong between two types
   * of the same number of bytes. A narrower type is cast to the table's type. A wider type gets
   * more digits, if Hudi could not otherwise convert the stored values.
   */
  public Dataset<Row> fitDecimals(Dataset<Row> rows) {
    if (!rows.schema().existsRecursively(DecimalType.class::isInstance)) {
      return rows;
    }
    Map<String, DataType> stored = ColumnTypes.of(storedSchema());
    Map<String, DataType> casts = new HashMap<>();
    ColumnTypes.of(rows.schema())
        .forEach(
            (path, type) -> {
              if (type instanceof DecimalType given
                  && stored.get(path) instanceof DecimalType old
                  && given.scale() != old.scale()) {
                casts.put(path, fitted(given, old));
              }
            });
    if (casts.isEmpty()) {
      return rows;
    }
    return select(
        rows, field -> ColumnTypes.column(field.name()).cast(ColumnTypes.with(field, casts)));
  }

  /** Replaces each column with the expression that {@code value} returns for it. */
  static Dataset<Row> select(Dataset<Row> rows, Function<StructField, Column> value) {
    return Catalyst.queryable(rows)
        .select(
            Arrays.stream(rows.schema().fields())
                .map(field -> value.apply(field).as(field.name(), field.metadata()))
                .toArray(Column[]::new));
  }

  /** Refuses rows whose schema would promote a column to a type that changes a stored value. */
  void checkPromotions(StructType rows, StructType schema) {
    Map<String, DataType> given = ColumnTypes.of(rows);
    Map<String, DataType> promoted = new HashMap<>();
    ColumnTypes.of(schema)
        .forEach(
            (path, old) -> {
              DataType type = given.get(path);
              if (old instanceof LongType && type != null && ColumnTypes.isTimestamp(type)) {
                throw new GivewayException(
                    "Column %s of %s is a bigint, and the rows have a %s there. Hudi would read the stored numbers as microseconds. Nothing was written. Cast the column to bigint, or give it a new name."
                        .formatted(path, setup.path(), type.simpleString()));
              } else if (old instanceof IntegralType && type != null && isInexact(type)) {
                promoted.put(path, type);
              }
            });
    checkValues(schema, promoted);
  }

  /** Refuses an {@code ALTER TABLE} that would change a stored value. The keys are column paths. */
  public void checkAlteration(Map<String, DataType> types) {
    StructType schema = storedSchema();
    Map<String, DataType> ignoringCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    ignoringCase.putAll(types);
    checkValues(schema, ignoringCase);
  }

  /**
   * Whether the rows' schema must be committed before the rows. To update a record index, Hudi
   * reads a write's new log files with the previous commit's schema, and fails on a widened column.
   * Hudi's streaming writes to the metadata table do not fail, but Giveway turns those off.
   */
  boolean needsSchemaCommit(StructType rows) {
    Optional<Settings> table = new TableProperties(setup.path(), Sessions.hadoop(spark)).read();
    return table.isPresent() && indexesLogs(table.get()) && widens(storedSchema(), rows);
  }

  private static boolean indexesLogs(Settings table) {
    return table.is(HoodieTableConfig.TYPE.key(), HoodieTableType.MERGE_ON_READ.name())
        && Settings.split(table.text(HoodieTableConfig.TABLE_METADATA_PARTITIONS.key()).orElse(""))
            .contains(MetadataPartitionType.RECORD_INDEX.getPartitionPath());
  }

  private static boolean widens(DataType from, DataType to) {
    if (from instanceof StructType before && to instanceof StructType after) {
      return Arrays.stream(before.fields())
          .filter(field -> after.getFieldIndex(field.name()).isDefined())
          .anyMatch(field -> widens(field.dataType(), after.apply(field.name()).dataType()));
    }
    if (from instanceof ArrayType before && to instanceof ArrayType after) {
      return widens(before.elementType(), after.elementType());
    }
    if (from instanceof MapType before && to instanceof MapType after) {
      return widens(before.valueType(), after.valueType());
    }
    return !from.sameType(to) && Catalyst.canUpCast(from, to);
  }

  /** Throws if a stored value does not survive a cast to its new type and back. */
  private void checkValues(StructType schema, Map<String, DataType> types) {
    Map<String, DataType> risky = new HashMap<>();
    ColumnTypes.of(schema)
        .forEach(
            (path, old) -> {
              DataType type = types.get(path);
              if (type != null && !keepsEveryValue(old, type)) {
                risky.put(path, type);
              }
            });
    for (StructField field : schema.fields()) {
      DataType changed = ColumnTypes.with(field, risky);
      if (!changed.equals(field.dataType())
          && losesValue(field, changed)) { // guard: lossy-promotion
        throw new GivewayException(
            "Column %s of %s cannot change from %s to %s: some of its stored values would change. Nothing was written. Cast the rows to the table's type, or add a new column."
                .formatted(
                    field.name(),
                    setup.path(),
                    field.dataType().simpleString(),
                    changed.simpleString()));
      }
    }
  }

  private boolean losesValue(StructField field, DataType changed) {
    Column back =
        functions.expr(
            "try_cast(try_cast(%s AS %s) AS %s)"
                .formatted(
                    ColumnTypes.quoted(field.name()), changed.sql(), field.dataType().sql()));
    return !spark
        .read()
        .format("hudi")
        .load(setup.path())
        .where(
            functions.not(
                back.cast("string").eqNullSafe(ColumnTypes.column(field.name()).cast("string"))))
        .isEmpty();
  }

  private DecimalType fitted(DecimalType given, DecimalType old) {
    if (old.isWiderThan(given)) {
      return old;
    }
    DecimalType type = given;
    while (given.isWiderThan(old)
        && !SchemaCheck.canRescale(setup.settings())
        && type.precision() < DecimalType.MAX_PRECISION()
        && bytes(type) == bytes(old)) {
      type = new DecimalType(type.precision() + 1, type.scale());
    }
    return type;
  }

  private static int bytes(DecimalType type) {
    return Decimal.minBytesForPrecision()[type.precision()];
  }

  private static boolean keepsEveryValue(DataType from, DataType to) {
    if (from instanceof IntegralType && isInexact(to)) {
      return to instanceof DoubleType && !(from instanceof LongType);
    }
    return Catalyst.canUpCast(from, to);
  }

  static boolean isInexact(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }

  /** Returns the table's schema, which has no columns if there is no table yet. */
  StructType storedSchema() {
    return GuardedTable.find(Sessions.context(spark, setup.path()), setup)
        .map(table -> table.config().getSchema())
        .filter(text -> !text.isEmpty())
        .map(HoodieSchema::parse)
        .filter(schema -> schema.getType() == HoodieSchemaType.RECORD)
        .map(HoodieSchemaConversionUtils::convertHoodieSchemaToStructType)
        .orElseGet(StructType::new);
  }
}
