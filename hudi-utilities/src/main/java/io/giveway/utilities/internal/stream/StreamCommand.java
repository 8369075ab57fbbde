package io.giveway.utilities.internal.stream;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.OptionsCommand;
import io.giveway.utilities.internal.rows.BadInput;
import io.giveway.utilities.internal.source.Input;
import io.giveway.utilities.internal.source.Inputs;
import io.giveway.utilities.internal.source.Schemas;
import io.giveway.utilities.internal.source.StockKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The flags of {@code HoodieStreamer}. */
@CommandLine.Command(
    name = "stream",
    sortOptions = false,
    description = "Stream files or Kafka into a table, with clustering that gives way.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:the input was read, or a signal ended the run",
      "1:a round failed, and committed nothing",
      "2:a wrong call"
    },
    modelTransformer = LackingFlags.class)
public final class StreamCommand extends OptionsCommand {
  private static final String WRITE = "hoodie.datasource.write.";

  @CommandLine.Option(
      names = "--target-base-path",
      required = true,
      paramLabel = "PATH",
      order = 0,
      description = "The table's folder. The first run creates the table.")
  String basePath = "";

  @CommandLine.Option(
      names = "--target-table",
      paramLabel = "NAME",
      order = 1,
      description = "Default: the table's name, or that of its folder.")
  @Nullable String tableName;

  @CommandLine.Option(
      names = "--table-type",
      paramLabel = "TYPE",
      order = 2,
      description = "COPY_ON_WRITE, the default for a new table, or MERGE_ON_READ.")
  @Nullable String tableType;

  @CommandLine.Option(
      names = "--source-class",
      paramLabel = "CLASS",
      order = 3,
      description =
          "json (the default), csv, parquet, avro, json-kafka, avro-kafka, one of their stock classes, or your own.")
  String source = "json";

  @CommandLine.Option(
      names = "--source-limit",
      paramLabel = "N",
      order = 4,
      description = "The most that one round reads: bytes of files, or messages.")
  long sourceLimit = Long.MAX_VALUE;

  @CommandLine.Option(
      names = "--schemaprovider-class",
      paramLabel = "CLASS",
      order = 5,
      description =
          "file, registry or one of their stock classes. Without it, the schema is inferred.")
  String schemaProvider = "infer";

  @CommandLine.Option(
      names = "--transformer-class",
      split = ",",
      paramLabel = "CLASS",
      order = 6,
      description =
          "sql, sql-file, flatten, one of their stock classes, or your own. Several run in order.")
  List<String> transformers = new ArrayList<>();

  @CommandLine.Option(
      names = "--op",
      paramLabel = "OP",
      order = 7,
      description =
          "UPSERT (the default), INSERT, BULK_INSERT, INSERT_OVERWRITE, INSERT_OVERWRITE_TABLE, DELETE or DELETE_PARTITION.")
  @Nullable String operation;

  @CommandLine.Option(
      names = {"--source-ordering-field", "--source-ordering-fields"},
      paramLabel = "FIELDS",
      order = 8,
      description = "Of two rows with one key, the one that is greater here wins.")
  @Nullable String ordering;

  @CommandLine.Option(
      names = "--payload-class",
      paramLabel = "CLASS",
      order = 9,
      description = "Hudi's payload class.")
  @Nullable String payload;

  @CommandLine.Option(
      names = "--filter-dupes",
      order = 10,
      description = "With an insert: drop rows whose keys the table has.")
  boolean filterDupes;

  @CommandLine.Option(
      names = "--continuous",
      order = 11,
      description = "Run round after round, until SIGTERM. Without it: one round.")
  boolean continuous;

  @CommandLine.Option(
      names = "--min-sync-interval-seconds",
      paramLabel = "N",
      order = 12,
      description = "The least time from the start of one round to that of the next.")
  int interval;

  @CommandLine.Option(
      names = "--checkpoint",
      paramLabel = "POSITION",
      order = 13,
      description =
          "Go on from here. It takes effect once, however often the job restarts with it.")
  @Nullable String checkpoint;

  @CommandLine.Option(
      names = "--commit-on-errors",
      order = 14,
      description = "Commit even if Hudi could not write some rows, which are then lost.")
  boolean commitOnErrors;

  @CommandLine.Option(
      names = "--disable-compaction",
      order = 15,
      description = "Leave compaction to another job.")
  boolean noCompaction;

  @CommandLine.Option(
      names = {"--enable-sync", "--enable-hive-sync"},
      order = 16,
      description = "Sync the Hive metastore after each commit.")
  boolean sync;

  @CommandLine.Option(
      names = "--spark-master",
      paramLabel = "URL",
      order = 17,
      description = "Default: that of spark-submit, or else local[*].")
  String master = "";

  @Override
  public Integer call() {
    LackingFlags.refuse(commandLine());
    if (sourceLimit < 1 || interval < 0) {
      throw new GivewayException(
          "--source-limit must be 1 or more, and --min-sync-interval-seconds 0 or more.");
    }
    try (Termination termination = new Termination()) {
      Map<String, String> given = Map.copyOf(options());
      StreamSetup setup =
          StreamSetup.of(
              qualified("--target-base-path", basePath),
              hadoop(),
              StockKeys.normalise(given),
              flags());
      String kind = Inputs.resolve(source);
      Schemas schemas = new Schemas(schemaProvider, setup.settings(), hadoop());
      Transformers chain = new Transformers(transformers, given, hadoop());
      try (JobSpark spark = new JobSpark("streamer-" + setup.name(), sparkFlags());
          Input input =
              Inputs.open(
                  spark.session(),
                  kind,
                  setup.settings(),
                  given,
                  schemas,
                  sourceLimit == Long.MAX_VALUE
                      ? OptionalLong.empty()
                      : OptionalLong.of(sourceLimit));
          Streamer streamer =
              new Streamer(
                  spark.session(),
                  setup,
                  new Pipeline(spark.session(), setup, schemas, chain),
                  Optional.ofNullable(checkpoint),
                  termination)) {
        if (continuous) {
          streamer.runUntilStopped(input, Duration.ofSeconds(interval), this::print);
        } else {
          streamer.runOnce(input, this::print);
        }
      }
      return Launch.OK;
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      BadInput bad = Failures.find(e, BadInput.class).orElse(null);
      if (bad == null) {
        throw e;
      }
      commandLine().getErr().println(bad.getMessage());
      return Launch.FAILED;
    }
  }

  /** Hudi's options that the flags stand for. They win over the properties, as in stock. */
  private Map<String, String> flags() {
    Map<String, String> flags = new HashMap<>();
    Optional.ofNullable(tableName).ifPresent(name -> flags.put(StreamSetup.NAME, name));
    Optional.ofNullable(tableType)
        .ifPresent(
            type ->
                flags.put(
                    StreamSetup.TYPE,
                    choice("--table-type", type, "COPY_ON_WRITE", "MERGE_ON_READ")));
    Optional.ofNullable(ordering).ifPresent(fields -> flags.put(StreamSetup.ORDERING, fields));
    Optional.ofNullable(payload).ifPresent(name -> flags.put(WRITE + "payload.class", name));
    String chosen =
        choice(
            "--op",
            Objects.requireNonNullElse(operation, "upsert"),
            "UPSERT",
            "INSERT",
            "BULK_INSERT",
            "INSERT_OVERWRITE",
            "INSERT_OVERWRITE_TABLE",
            "DELETE",
            "DELETE_PARTITION");
    flags.put(StreamSetup.OPERATION, chosen.toLowerCase(Locale.ROOT));
    if (filterDupes) {
      if (!chosen.matches("INSERT|BULK_INSERT")) {
        throw new GivewayException(
            "--filter-dupes would drop the updates of --op %s. Remove it, or use --op INSERT."
                .formatted(chosen));
      }
      flags.putAll(
          Map.of(
              WRITE + "insert.drop.duplicates",
              "true",
              "hoodie.combine.before.insert",
              "true",
              WRITE + "row.writer.enable",
              "false"));
    }
    if (commitOnErrors) {
      flags.put(TableWriter.COMMIT_ON_ERRORS, "true");
    }
    if (noCompaction) {
      flags.put(Options.NO_COMPACTION.key(), "true");
    }
    if (sync) {
      flags.put("hoodie.datasource.meta.sync.enable", "true");
    }
    return flags;
  }

  private Map<String, String> sparkFlags() {
    Set<String> extensions =
        new LinkedHashSet<>(Settings.split(new SparkConf().get("spark.sql.extensions", "")));
    extensions.remove(ClassNames.EXTENSION);
    extensions.addAll(List.of(ClassNames.HUDI_EXTENSION, ClassNames.EXTENSION));
    Map<String, String> flags =
        new HashMap<>(Map.of("spark.sql.extensions", String.join(",", extensions)));
    if (!master.isEmpty()) {
      flags.put("spark.master", master);
    }
    return flags;
  }

  private static String choice(String flag, String given, String... words) {
    return Stream.of(words)
        .filter(given::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new GivewayException(
                    "%s is '%s'. Use one of: %s."
                        .formatted(flag, given, String.join(", ", words))));
  }
}
