package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.SortColumns;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.source.SchemaRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.StructType;

/**
 * The streamer's checked options.
 *
 * @param settings all of them, with the table's
 * @param to those for the table alone, so that no credential of a source gets there
 */
record StreamSetup(String name, Settings settings, TableWriter.Destination to) {
  static final String NAME = "hoodie.table.name";
  static final String TYPE = "hoodie.datasource.write.table.type";
  static final String ORDERING = "hoodie.table.ordering.fields";
  static final String OPERATION = "hoodie.datasource.write.operation";
  static final String KEY = "hoodie.datasource.write.recordkey.field";

  private static final String PARTITION = "hoodie.datasource.write.partitionpath.field";
  private static final String SYNC = "hoodie.datasource.hive_sync.";

  /**
   * {@code merging} is how the source's rows merge, unless the user or the table says otherwise.
   */
  static StreamSetup of(
      String path,
      Configuration hadoop,
      Map<String, String> given,
      Map<String, String> flags,
      Map<String, String> merging) {
    Settings table = new TableProperties(path, hadoop).read().orElse(Settings.of(Map.of()));
    Map<String, String> options = new HashMap<>(given);
    options.putAll(flags);
    if (table.asMap().isEmpty()
        && options.keySet().stream()
            .noneMatch(key -> key.startsWith("hoodie.write.record.merge."))) {
      merging.forEach(options::putIfAbsent);
    }
    orderByBinlog(table, options);
    options.putIfAbsent(
        NAME,
        table.text(NAME).orElse(ColumnNames.legal(new org.apache.hadoop.fs.Path(path).getName())));
    table.text("hoodie.table.type").ifPresent(type -> options.putIfAbsent(TYPE, type));
    for (String option : List.of(NAME, TYPE)) {
      String stored = option.equals(TYPE) ? "hoodie.table.type" : NAME;
      Optional<String> value = table.text(stored);
      if (value.isPresent() && !value.get().equals(options.get(option))) {
        throw new GivewayException(
            "The table in %s has %s=%s, not %s. Correct the flag, or leave it out."
                .formatted(path, stored, value.get(), options.get(option)));
      }
    }
    // As in Hudi's streamer. The row writer makes other keys of times than an upsert does.
    options.putIfAbsent("hoodie.datasource.write.row.writer.enable", "false");
    options.putAll(ErrorTable.asRejects(Settings.of(options), path));
    if (!options.containsKey(SYNC + "jdbcurl")) {
      options.putIfAbsent(SYNC + "mode", "hms");
    }
    Map<String, String> forTable = new HashMap<>(options);
    forTable
        .keySet()
        .removeIf(
            key ->
                key.matches(
                    "hoodie\\.(delta)?streamer\\.(?!keygen\\.).*|(ssl|sasl)\\..*|"
                        + SchemaRegistry.PROPERTIES));
    forTable.put("path", path);
    TableSetup setup = TableSetup.ofWritingJob(path, hadoop, forTable);
    StreamSetup checked =
        new StreamSetup(
            options.getOrDefault(NAME, ""),
            setup.settings().with(options),
            new TableWriter.Destination(setup, forTable, SaveMode.Append, false));
    checked.check();
    return checked;
  }

  /**
   * From table version 9 on, Hudi orders MySQL's changes by two other columns than the one that
   * command lines name.
   */
  private static void orderByBinlog(Settings table, Map<String, String> options) {
    String binlog = "_event_bin_file,_event_pos";
    boolean becomesSo =
        table.asMap().isEmpty()
            && options.getOrDefault("hoodie.write.table.version", "9").equals("9")
            && options
                .getOrDefault("hoodie.datasource.write.payload.class", "")
                .endsWith(".MySqlDebeziumAvroPayload");
    if (becomesSo || table.is(ORDERING, binlog)) {
      for (String key : List.of(ORDERING, "hoodie.datasource.write.precombine.field")) {
        options.replace(key, "_event_seq", binlog);
      }
    }
  }

  /** The same, for a table that is created with the types of an Avro schema. */
  StreamSetup withSchema(String schema) {
    Map<String, String> options = new HashMap<>(to.options());
    options.put(TableWriter.DECLARED_SCHEMA, schema);
    return new StreamSetup(
        name, settings, new TableWriter.Destination(to.setup(), options, to.mode(), to.isQuery()));
  }

  List<String> keys() {
    return settings.is(OPERATION, "delete_partition")
        ? List.of()
        : fields(KEY, "hoodie.table.recordkey.fields");
  }

  /**
   * What tells the table's rows apart: the key, and unless the index is global, those partition
   * fields that are among the columns.
   */
  List<String> identity(List<String> columns) {
    boolean global = hasGlobalIndex();
    return Stream.concat(
            keys().stream(),
            partitionFields().stream().filter(field -> !global && columns.contains(field)))
        .distinct()
        .toList();
  }

  boolean hasGlobalIndex() {
    return settings
        .text("hoodie.index.type")
        .filter(type -> type.matches("(?i)GLOBAL_.*|RECORD_INDEX"))
        .isPresent();
  }

  boolean isUpsert() {
    return settings.is(OPERATION, "upsert");
  }

  /**
   * Whether the table merges by a payload whose name ends so, or by the merge mode that stands for
   * it.
   */
  boolean hasPayload(String ending) {
    return Stream.of(
            "hoodie.datasource.write.payload.class",
            "hoodie.compaction.payload.class",
            "hoodie.table.legacy.payload.class")
        .flatMap(key -> settings.text(key).stream())
        .anyMatch(name -> name.endsWith(ending));
  }

  /** Whether neither the user nor the table names the key that the operation needs. */
  boolean lacksKey() {
    return keys().isEmpty() && (isUpsert() || settings.is(OPERATION, "delete"));
  }

  /** The same with the key that the source has found, which may be none. */
  StreamSetup withKey(List<String> fields, Configuration hadoop) {
    String key = fields.stream().map(ColumnNames::legal).collect(Collectors.joining(","));
    Map<String, String> options = new HashMap<>(to.options());
    options.put(KEY, key);
    StreamSetup keyed =
        new StreamSetup(
            name,
            settings.with(Map.of(KEY, key)),
            new TableWriter.Destination(
                TableSetup.ofWritingJob(to.setup().path(), hadoop, options),
                options,
                to.mode(),
                to.isQuery()));
    keyed.requireKey();
    return keyed;
  }

  List<String> ordering() {
    return fields(
        ORDERING, "hoodie.datasource.write.precombine.field", "hoodie.table.precombine.field");
  }

  /** The fields that options name, other than the key's. */
  List<String> named() {
    return Stream.of(
            ordering(),
            partitionFields(),
            fields(PartitionOptions.EVENT_TIME_FIELD.key()),
            hasPayload(DmsChanges.PAYLOAD) ? List.of(DmsChanges.OP) : List.<String>of())
        .flatMap(List::stream)
        .toList();
  }

  List<String> partitionFields() {
    return fields(PARTITION, "hoodie.table.partition.fields");
  }

  /**
   * A misspelt key would turn all input into rejects, and a misspelt partition field spoil the
   * table.
   */
  void checkColumns(StructType type) {
    requireColumns(type, KEY, keys());
    // A key generator of the user's may give a name any meaning.
    if (settings
        .text("hoodie.datasource.write.keygenerator.class")
        .or(() -> settings.text("hoodie.table.keygenerator.class"))
        .filter(name -> !name.startsWith("org.apache.hudi.") || name.contains("Nonpartitioned"))
        .isEmpty()) {
      requireColumns(type, PARTITION, partitionFields());
    }
    SortColumns.check(settings, type);
  }

  private static void requireColumns(StructType type, String option, List<String> fields) {
    for (String field : fields) {
      if (!type.isEmpty()
          && !List.of(type.fieldNames()).contains(StringUtils.substringBefore(field, "."))) {
        throw new GivewayException(
            "Option %s names %s, which the rows do not have. Use some of: %s."
                .formatted(option, field, String.join(", ", type.fieldNames())));
      }
    }
  }

  private List<String> fields(String... names) {
    return Stream.of(names)
        .flatMap(key -> settings.text(key).stream())
        .limit(1)
        .flatMap(list -> Settings.split(list).stream())
        .map(field -> StringUtils.substringBefore(field, ":"))
        .toList();
  }

  void requireKey() {
    if (lacksKey()) {
      throw new GivewayException(
          "Option %s is missing. Name the key's columns in it, or use --op INSERT for rows without a key."
              .formatted(KEY));
    }
  }

  private void check() {
    if (settings.get(StreamOptions.IGNORE_FAILED_BATCH)) {
      throw new GivewayException(
          "Option %s is for Spark's streams. Remove it; %s puts bad rows aside."
              .formatted(StreamOptions.IGNORE_FAILED_BATCH.key(), StreamerOptions.REJECTS.key()));
    }
  }
}
