package io.giveway.spark.internal.support;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.keygen.constant.KeyGeneratorOptions;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * The columns from which Hudi's built-in key generators make a write's keys and partition paths.
 * Every write path must format them alike, or a key ends up in the table twice.
 */
public final class KeyColumns {
  private static final String KEY = "hoodie.datasource.write.recordkey.field";
  private static final String PARTITION = "hoodie.datasource.write.partitionpath.field";
  static final String AS_TEXT =
      KeyGeneratorOptions.KEYGENERATOR_CONSISTENT_LOGICAL_TIMESTAMP_ENABLED.key();

  private final Settings settings;
  private final TableSetup setup;
  private final Map<String, DataType> types;
  private final String generator;
  private final List<String> keys;
  private final List<String> partitions;

  public KeyColumns(TableSetup setup, StructType rows) {
    this.settings = setup.settings();
    this.setup = setup;
    this.types = ColumnTypes.of(rows);
    this.generator =
        first(
                "hoodie.datasource.write.keygenerator.class",
                HoodieTableConfig.KEY_GENERATOR_CLASS_NAME.key(),
                HoodieTableConfig.KEY_GENERATOR_TYPE.key(),
                "hoodie.datasource.write.keygenerator.type")
            .toLowerCase(Locale.ROOT);
    boolean known =
        !generator.equals("user_provided")
            && (!generator.contains(".") || generator.startsWith("org.apache.hudi."));
    this.keys =
        known ? Settings.split(first(KEY, HoodieTableConfig.RECORDKEY_FIELDS.key())) : List.of();
    List<String> named =
        Catalyst.partitionedBy(settings)
            .orElseGet(
                () -> Settings.split(first(PARTITION, HoodieTableConfig.PARTITION_FIELDS.key())));
    this.partitions =
        !known || generator.matches(".*(non_?partition|globaldelete|global_delete).*")
            ? List.of()
            : named.stream().map(field -> StringUtils.substringBefore(field, ":")).toList();
  }

  public CompositeKey key() {
    return new CompositeKey(keys);
  }

  /**
   * Returns options that turn Hudi's row writer off if a key or partition is a timestamp or binary.
   * The row writer's bulk insert formats those differently from an upsert.
   */
  public Map<String, String> options() {
    return Stream.concat(keys.stream(), partitions.stream())
            .map(types::get)
            .anyMatch(type -> type instanceof TimestampType || type instanceof BinaryType)
        ? Map.of("hoodie.datasource.write.row.writer.enable", "false")
        : Map.of();
  }

  /** Refuses rows that lack a configured column, before Hudi creates a table that names it. */
  public void requirePresent() {
    String operation =
        settings
            .text("hoodie.datasource.write.operation")
            .orElse("upsert")
            .toLowerCase(Locale.ROOT);
    if (types.isEmpty() || operation.equals("delete_partition")) {
      return;
    }
    keys.forEach(field -> require(field, KEY));
    if (!operation.equals("delete") || !hasGlobalIndex(settings)) {
      partitions.forEach(field -> require(field, PARTITION));
    }
    if (settings.text(HoodieTableConfig.VERSION.key()).isEmpty()) {
      Stream.of(HoodieTableConfig.ORDERING_FIELDS.key(), "hoodie.datasource.write.precombine.field")
          .forEach(
              option -> Settings.split(first(option)).forEach(field -> require(field, option)));
    }
  }

  public void requireReadablePartitions() {
    for (String field : partitions) {
      if (types.get(field) instanceof TimestampNTZType
          && !generator.matches(".*(timestamp|custom).*")) {
        throw new GivewayException(
            "Partition column %s is a timestamp_ntz, and Hudi cannot read a table that is partitioned by one. Nothing was written. Partition by a date or a string derived from it."
                .formatted(field));
      }
    }
  }

  /** Refuses a wider type that would format a key or a partition differently, such as 1.0 for 1. */
  void requireStoredTypes(StructType table) {
    Map<String, DataType> stored = ColumnTypes.of(table);
    for (String field : Stream.concat(keys.stream(), partitions.stream()).toList()) {
      DataType old = stored.get(field);
      DataType given = types.get(field);
      if (old != null && given != null && respells(old, given)) { // guard: key-type
        throw new GivewayException(
            "Column %s of %s is part of the key or the partition, so it cannot change from %s to %s: each key would be there twice. Nothing was written. Cast it to the table's type."
                .formatted(field, setup.path(), old.simpleString(), given.simpleString()));
      }
    }
  }

  private static boolean respells(DataType old, DataType given) {
    if (old instanceof DecimalType from && given instanceof DecimalType to) {
      return from.scale() != to.scale() && !from.isWiderThan(to);
    }
    return (old instanceof IntegralType && TypeChanges.isInexact(given))
        || (old instanceof FloatType && given instanceof DoubleType);
  }

  /** Refuses a write that would format a timestamp differently from the table's folders. */
  public void requireStoredFolders(SparkSession spark, boolean bySql) {
    List<String> timestamps =
        partitions.stream().filter(field -> types.get(field) instanceof TimestampType).toList();
    if (timestamps.isEmpty() || generator.matches(".*(timestamp|custom).*")) {
      return;
    }
    TimestampFolder own =
        bySql
            ? TimestampFolder.SQL
            : settings.is(AS_TEXT, "true") ? TimestampFolder.TEXT : TimestampFolder.NUMBER;
    GuardedTable.find(Sessions.context(spark, setup.path()), setup)
        .ifPresent(table -> timestamps.forEach(field -> own.require(table, partitions, field)));
  }

  /** Refuses keys and partitions that the table formats differently. May read one row. */
  public void requireStoredSpelling(SparkSession spark, boolean bySql) {
    requireStoredFolders(spark, bySql);
    if (!settings.is(AS_TEXT, "true")) {
      keys.stream()
          .filter(field -> types.get(field) instanceof TimestampType)
          .forEach(field -> requireNumbers(spark, field));
    }
  }

  /** Refuses a table whose keys have timestamps as text, from a bulk insert of stock Hudi. */
  private void requireNumbers(SparkSession spark, String field) {
    boolean hasKeys =
        GuardedTable.find(Sessions.context(spark, setup.path()), setup)
            .map(GuardedTable::timeline)
            .filter(
                now ->
                    now.metaClient().getTableConfig().populateMetaFields()
                        && !now.completed().isEmpty())
            .isPresent();
    if (!hasKeys) {
      return;
    }
    Dataset<Row> table = spark.read().format("hudi").load(setup.path());
    Column key = table.col(HoodieRecord.RECORD_KEY_METADATA_FIELD);
    String text = "(^|%s:)-?\\d+-\\d\\d-\\d\\d \\d\\d:".formatted(Pattern.quote(field));
    for (Row row : table.select(key).limit(1).where(key.rlike(text)).collectAsList()) {
      throw new GivewayException(
          "The keys of %s hold the timestamp %s as text, as in '%s', and this write would format it as a number, so each key would be there twice. Nothing was written. Set %s=true, in the time zone of the job that wrote those keys."
              .formatted(setup.path(), field, row.getString(0), AS_TEXT));
    }
  }

  public static boolean hasGlobalIndex(Settings settings) {
    return settings.text("hoodie.index.type").orElse("").matches("(?i)GLOBAL_.*|RECORD_INDEX")
        || settings.text("hoodie.index.class").isPresent();
  }

  private void require(String field, String option) {
    if (types.keySet().stream().noneMatch(column -> (column + ".").startsWith(field + "."))) {
      throw new GivewayException(
          "Option %s names the column %s, which the rows do not have. Nothing was written. Correct the option, or add the column. The rows have: %s."
              .formatted(
                  option, field, StringUtils.abbreviate(String.join(", ", types.keySet()), 500)));
    }
  }

  private String first(String... options) {
    return Stream.of(options)
        .flatMap(option -> settings.text(option).stream())
        .findFirst()
        .orElse("");
  }
}
