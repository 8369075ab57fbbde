package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.SortColumns;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.spark.internal.write.TableWriter.Destination;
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
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/**
 * The streamer's validated options.
 *
 * @param settings all options, merged with the table's properties
 * @param to only the options for writing, so that no source credential reaches the table
 */
record StreamSetup(String name, Settings settings, Destination to) {
  static final String NAME = "hoodie.table.name";
  static final String TYPE = "hoodie.datasource.write.table.type";
  static final String ORDERING = "hoodie.table.ordering.fields";
  static final String OPERATION = "hoodie.datasource.write.operation";
  static final String KEY = "hoodie.datasource.write.recordkey.field";

  private static final String PARTITION = "hoodie.datasource.write.partitionpath.field";
  private static final String SYNC = "hoodie.datasource.hive_sync.";
  private static final String ERROR_TABLE = "hoodie.errortable.";
  private static final String SOURCE_OPTIONS =
      "hoodie\\.(delta)?streamer\\.(?!keygen\\.).*|(ssl|sasl)\\..*|" + SchemaRegistry.PROPERTIES;

  /**
   * {@code merging} has the source's merge options, for a new table where the user has set none.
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
    // As in Hudi's streamer. The row writer formats time keys differently from an upsert.
    options.putIfAbsent("hoodie.datasource.write.row.writer.enable", "false");
    mapErrorTable(options, path);
    if (!options.containsKey(SYNC + "jdbcurl")) {
      options.putIfAbsent(SYNC + "mode", "hms");
    }
    Map<String, String> forTable = new HashMap<>(options);
    forTable.keySet().removeIf(key -> key.matches(SOURCE_OPTIONS));
    forTable.put("path", path);
    TableSetup setup = TableSetup.ofWritingJob(path, hadoop, forTable);
    Settings settings = setup.settings().with(options);
    if (settings.get(StreamOptions.IGNORE_FAILED_BATCH)) {
      throw new GivewayException(
          "Option %s applies only to Structured Streaming. Remove it; to set bad rows aside, use %s."
              .formatted(StreamOptions.IGNORE_FAILED_BATCH.key(), StreamerOptions.REJECTS.key()));
    }
    Destination to = new Destination(setup, forTable, SaveMode.Append, false);
    return new StreamSetup(options.getOrDefault(NAME, ""), settings, to);
  }

  /** If the error table of Hudi's streamer is enabled, uses its path as the folder for rejects. */
  private static void mapErrorTable(Map<String, String> options, String table) {
    Settings settings = Settings.of(options);
    if (!settings.is(ERROR_TABLE + "enable", "true")) {
      return;
    }
    String rejects = StreamerOptions.REJECTS.key();
    String source = settings.text(rejects).isPresent() ? rejects : ERROR_TABLE + "base.path";
    String folder = StreamerOptions.require(settings, source, "the folder for bad rows");
    LoggerFactory.getLogger(StreamSetup.class)
        .warn(
            "Bad rows of {} go to {} as JSON lines, not into a Hudi table. Of the options {}*, only enable and base.path have an effect.",
            table,
            folder,
            ERROR_TABLE);
    options.put(rejects, folder);
  }

  /**
   * From table version 9 on, Hudi orders MySQL changes by binlog file and position. Replaces {@code
   * _event_seq}, which command lines name, with those two columns.
   */
  private static void orderByBinlog(Settings table, Map<String, String> options) {
    String binlog = "_event_bin_file,_event_pos";
    boolean isNewMySqlTable =
        table.asMap().isEmpty()
            && options.getOrDefault("hoodie.write.table.version", "9").equals("9")
            && options
                .getOrDefault("hoodie.datasource.write.payload.class", "")
                .endsWith(".MySqlDebeziumAvroPayload");
    if (isNewMySqlTable || table.is(ORDERING, binlog)) {
      for (String key : List.of(ORDERING, "hoodie.datasource.write.precombine.field")) {
        options.replace(key, "_event_seq", binlog);
      }
    }
  }

  /** Returns a copy that creates the table with the types of the given Avro schema. */
  StreamSetup withSchema(String schema) {
    Map<String, String> options = new HashMap<>(to.options());
    options.put(TableWriter.DECLARED_SCHEMA, schema);
    return new StreamSetup(
        name, settings, new Destination(to.setup(), options, to.mode(), to.isQuery()));
  }

  String path() {
    return to.setup().path();
  }

  Dataset<Row> readTable(SparkSession spark) {
    return spark.read().format("hudi").load(path());
  }

  List<String> keys() {
    return settings.is(OPERATION, "delete_partition")
        ? List.of()
        : fields(KEY, "hoodie.table.recordkey.fields");
  }

  /**
   * Returns the fields that identify a row: the key and, unless the index is global, the partition
   * fields that are among {@code columns}.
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
   * Returns whether the table merges by a payload class whose name has the given ending, or by the
   * merge mode that stands in for that class.
   */
  boolean hasPayload(String ending) {
    return Stream.of(
            "hoodie.datasource.write.payload.class",
            "hoodie.compaction.payload.class",
            "hoodie.table.legacy.payload.class")
        .flatMap(key -> settings.text(key).stream())
        .anyMatch(name -> name.endsWith(ending));
  }

  /** Returns whether the operation needs a key that neither the user nor the table names. */
  boolean lacksKey() {
    return keys().isEmpty() && (isUpsert() || settings.is(OPERATION, "delete"));
  }

  /** Returns a copy with the key that the source has found. Throws if a required key is empty. */
  StreamSetup withKey(List<String> fields, Configuration hadoop) {
    String key = fields.stream().map(ColumnNames::legal).collect(Collectors.joining(","));
    Map<String, String> options = new HashMap<>(to.options());
    options.put(KEY, key);
    TableSetup setup = TableSetup.ofWritingJob(path(), hadoop, options);
    Destination destination = new Destination(setup, options, to.mode(), to.isQuery());
    StreamSetup keyed = new StreamSetup(name, settings.with(Map.of(KEY, key)), destination);
    keyed.requireKey();
    return keyed;
  }

  List<String> ordering() {
    return fields(
        ORDERING, "hoodie.datasource.write.precombine.field", "hoodie.table.precombine.field");
  }

  /** Returns the fields that options name, other than the key fields. */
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
   * Throws if an option names a missing column. A misspelt key would turn all input into rejects,
   * and a misspelt partition field would put rows into the wrong partition.
   */
  void checkColumns(StructType type) {
    requireColumns(type, KEY, keys());
    // A custom key generator may interpret the partition fields in any way.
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
            "Option %s names %s, which the rows do not have. The columns are: %s."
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
}
