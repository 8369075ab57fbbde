package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Options;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.OptionsCommand;
import io.giveway.utilities.internal.config.StreamerOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The flags that {@code stream} and {@code stream-tables} share. */
@Command(exitCodeListHeading = "%nExit codes:%n", modelTransformer = UnsupportedFlags.class)
abstract class StreamFlags extends OptionsCommand {
  private static final String MERGE = "hoodie.write.record.merge.";
  private static final String WRITE = "hoodie.datasource.write.";
  private static final List<String> TYPES = List.of("COPY_ON_WRITE", "MERGE_ON_READ");
  private static final List<String> FORMATS = List.of("PARQUET", "ORC", "HFILE");
  private static final List<String> MERGE_MODES =
      List.of("EVENT_TIME_ORDERING", "COMMIT_TIME_ORDERING", "CUSTOM");
  private static final List<String> OPERATIONS =
      Settings.split(
          "UPSERT, INSERT, BULK_INSERT, INSERT_OVERWRITE, INSERT_OVERWRITE_TABLE, DELETE, DELETE_PARTITION");

  @Option(
      names = "--table-type",
      paramLabel = "TYPE",
      description = "COPY_ON_WRITE, the default for a new table, or MERGE_ON_READ.")
  @Nullable String tableType;

  @Option(
      names = "--source-class",
      paramLabel = "CLASS",
      description =
          "json (the default), csv, parquet, avro, orc, json-kafka, avro-kafka, proto-kafka, debezium-postgres, debezium-mysql, jdbc, hudi, sql, the matching class of stock Hudi, or your own class.")
  String source = "json";

  @Option(
      names = "--source-limit",
      paramLabel = "N",
      description = "The maximum size of a batch: bytes of files, or messages.")
  long sourceLimit = Long.MAX_VALUE;

  @Option(
      names = "--schemaprovider-class",
      paramLabel = "CLASS",
      description =
          "file, registry or the matching class of stock Hudi. Default: infer the schema.")
  String schemaProvider = "infer";

  @Option(
      names = "--transformer-class",
      split = ",",
      paramLabel = "CLASS",
      description =
          "sql, sql-file, flatten, dms, the matching class of stock Hudi, or your own. Several run in order.")
  List<String> transformers = new ArrayList<>();

  @Option(
      names = "--op",
      paramLabel = "OP",
      description =
          "UPSERT (the default), INSERT, BULK_INSERT, INSERT_OVERWRITE, INSERT_OVERWRITE_TABLE, DELETE or DELETE_PARTITION.")
  String operation = "upsert";

  @Option(
      names = {"--source-ordering-field", "--source-ordering-fields"},
      paramLabel = "FIELDS",
      description =
          "Of two rows with the same key, the row with the greater value in these fields wins.")
  @Nullable String ordering;

  @Option(names = "--payload-class", paramLabel = "CLASS", description = "Hudi's payload class.")
  @Nullable String payload;

  @Option(
      names = "--filter-dupes",
      description = "With an insert: drop rows whose keys are already in the table.")
  boolean filterDupes;

  @Option(
      names = "--continuous",
      description = "Run batch after batch, until SIGTERM. Default: one batch.")
  boolean continuous;

  @Option(
      names = "--min-sync-interval-seconds",
      paramLabel = "N",
      description = "The minimum time between the starts of two batches.")
  int interval;

  @Option(
      names = "--checkpoint",
      paramLabel = "POSITION",
      description = "Resume from this position. Applied only once, even if the job restarts.")
  @Nullable String checkpoint;

  @Option(
      names = "--commit-on-errors",
      description = "Commit even if Hudi could not write some rows, which are then lost.")
  boolean commitOnErrors;

  @Option(names = "--disable-compaction", description = "Leave compaction to another job.")
  boolean noCompaction;

  @Option(
      names = {"--enable-sync", "--enable-hive-sync"},
      description = "Sync the Hive metastore after each commit.")
  boolean sync;

  @Option(
      names = "--spark-master",
      paramLabel = "URL",
      description = "Default: the master of spark-submit, or else local[*].")
  String master = "";

  @Option(
      names = "--ignore-checkpoint",
      paramLabel = "WORD",
      description = "Start as if there were no checkpoint. Applied once for each new WORD.")
  @Nullable String ignoreCheckpoint;

  @Option(
      names = {"--merge-mode", "--record-merge-mode"},
      paramLabel = "MODE",
      description = "EVENT_TIME_ORDERING, COMMIT_TIME_ORDERING or CUSTOM.")
  @Nullable String mergeMode;

  @Option(
      names = {"--merge-strategy-id", "--record-merge-strategy-id"},
      paramLabel = "ID",
      description = "The strategy ID of a custom merger.")
  @Nullable String mergeStrategy;

  @Option(
      names = {"--merge-impl-classes", "--record-merge-impl-classes"},
      paramLabel = "CLASSES",
      description = "Custom mergers.")
  @Nullable String mergers;

  @Option(
      names = "--base-file-format",
      paramLabel = "FORMAT",
      description = "PARQUET, the default, ORC or HFILE.")
  @Nullable String fileFormat;

  @Option(
      names = "--sync-tool-classes",
      paramLabel = "CLASSES",
      description = "The sync tools that --enable-sync runs instead of Hive sync.")
  @Nullable String syncTools;

  @Option(names = "--force-empty-sync", description = "Sync even when there is no new input.")
  boolean emptySync;

  @Option(
      names = "--allow-commit-on-no-checkpoint-change",
      description = "Commit even if the source's position has not moved.")
  boolean emptyCommits;

  @Option(names = "--retry-on-source-failures", description = "Retry if reading the source fails.")
  boolean retry;

  @Option(
      names = "--retry-interval-seconds",
      paramLabel = "N",
      description = "The pause before a retry. Default: 30.")
  int retrySeconds = 30;

  @Option(names = "--max-retry-count", paramLabel = "N", description = "Retry limit. Default: 3.")
  int retries = 3;

  @Option(
      names = "--post-write-termination-strategy-class",
      paramLabel = "CLASS",
      description =
          "NoNewDataTerminationStrategy ends a continuous run after max.rounds.without.new.data.to.shutdown fetches without input; by default 3.")
  String termination = "";

  @Option(
      names = "--max-pending-clustering",
      paramLabel = "N",
      description = "The maximum number of plans that a round of clustering schedules.")
  @Nullable Integer maxPlans;

  @Option(
      names = "--spark-app-name",
      paramLabel = "NAME",
      description = "The Spark application's name.")
  String appName = "";

  @Option(
      names = "--dry-run",
      description =
          "Print what the next batch would read, and any unsupported settings. Write nothing.")
  boolean dryRun;

  /** Translates the flags to Hudi options. As in stock Hudi, they override the properties. */
  final Map<String, String> flags() {
    Map<String, String> flags = new HashMap<>();

    if (tableType != null) {
      flags.put(StreamSetup.TYPE, choice("--table-type", tableType, TYPES));
    }
    putIfGiven(flags, StreamSetup.ORDERING, ordering);
    if (payload != null) {
      flags.put(
          WRITE + "payload.class",
          payload.replace("hudi.payload.AWSDms", "hudi.common.model.AWSDms"));
    }
    String chosen = choice("--op", operation, OPERATIONS);
    flags.put(StreamSetup.OPERATION, chosen.toLowerCase(Locale.ROOT));
    if (filterDupes) {
      if (!chosen.matches("INSERT|BULK_INSERT")) {
        throw new GivewayException(
            "--filter-dupes would drop the updates of --op %s. Remove it, or use --op INSERT."
                .formatted(chosen));
      }
      flags.put(WRITE + "insert.drop.duplicates", "true");
      flags.put("hoodie.combine.before.insert", "true");
      flags.put(WRITE + "row.writer.enable", "false");
    }
    if (commitOnErrors) {
      flags.put(TableWriter.COMMIT_ON_ERRORS, "true");
    }
    if (noCompaction) {
      flags.put(StreamOptions.NO_COMPACTION.key(), "true");
    }
    if (sync) {
      flags.put("hoodie.datasource.meta.sync.enable", "true");
    }

    if (mergeMode != null) {
      flags.put(MERGE + "mode", choice("--merge-mode", mergeMode, MERGE_MODES));
    }
    if (fileFormat != null) {
      flags.put("hoodie.table.base.file.format", choice("--base-file-format", fileFormat, FORMATS));
    }
    putIfGiven(flags, MERGE + "strategy.id", mergeStrategy);
    putIfGiven(flags, MERGE + "custom.implementation.classes", mergers);
    putIfGiven(flags, "hoodie.meta.sync.client.tool.class", syncTools);
    putIfGiven(flags, Options.PLANS_PER_ROUND.key(), maxPlans);
    if (emptyCommits) {
      flags.put(StreamerOptions.EMPTY_COMMITS, "true");
    }
    return flags;
  }

  private static void putIfGiven(Map<String, String> flags, String key, @Nullable Object value) {
    if (value != null) {
      flags.put(key, value.toString());
    }
  }

  /** Adds an error for each invalid flag, and warns of flags that have no effect. */
  final void check(Refusals refusals) {
    UnsupportedFlags.check(commandLine(), refusals);
    if (sourceLimit < 1 || interval < 0 || retries < 0 || retrySeconds < 0) {
      refusals.add(
          "--source-limit must be 1 or more, and --min-sync-interval-seconds, --max-retry-count and --retry-interval-seconds 0 or more.");
    }
    if (!termination.matches(
        "|(org\\.apache\\.hudi\\.utilities\\.(delta)?streamer\\.)?NoNewDataTerminationStrategy")) {
      refusals.add(
          "--post-write-termination-strategy-class %s is not supported. Use NoNewDataTerminationStrategy, or stop the job with SIGTERM."
              .formatted(termination));
    }
  }

  /** Starts monitoring a table's job. Returns empty for a dry run, which must write nothing. */
  final Optional<Watch> watch(SparkSession spark, String name, String path, String prefix) {
    return dryRun
        ? Optional.empty()
        : Optional.of(new Watch(spark, name, path, line -> printError(prefix + line)));
  }

  final void printError(String line) {
    commandLine().getErr().println(line);
    commandLine().getErr().flush();
  }

  final Map<String, String> sparkFlags() {
    Map<String, String> flags = new HashMap<>(JobSpark.extensions());
    if (!master.isEmpty()) {
      flags.put("spark.master", master);
    }
    if (!appName.isEmpty()) {
      flags.put("spark.app.name", appName);
    }
    return flags;
  }
}
