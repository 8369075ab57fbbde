package io.giveway.spark.internal.rolling;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.files.FileState;
import io.giveway.spark.files.RecoverableWriter;
import io.giveway.spark.internal.config.FileOptions;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.Tasks;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.SerializableConfiguration;
import org.slf4j.LoggerFactory;

/**
 * One run of a writer of rolling files. The caller stores each state together with its batch, and
 * publishes files only from a durable state. A run never appends to the files of an earlier run,
 * whose tasks may still be alive: it publishes those files as of the last stored state.
 */
public final class RollingFiles {
  /** The state after a batch, and the partitions that the batch wrote to. */
  public record Written(RollingState state, Set<String> partitions) {}

  private final SparkSession spark;
  private final Settings settings;
  private final FileFormat format;
  private final Broadcast<SerializableConfiguration> hadoop;
  private final String writerPrefix;
  private final String runPrefix;
  private Instant nextCheck = Instant.EPOCH;
  private boolean retried;

  /** {@code writer} is the same in all runs, and tells its files from those of other writers. */
  public RollingFiles(SparkSession spark, Settings settings, FileFormat format, String writer) {
    this.spark = spark;
    this.settings = settings;
    this.format = format;
    this.hadoop =
        new JavaSparkContext(spark.sparkContext())
            .broadcast(new SerializableConfiguration(hadoop(spark, settings)));
    this.writerPrefix = "part-" + writer + "-";
    this.runPrefix = writerPrefix + token() + "-";
  }

  /** Refuses settings that rolling files cannot work with. Returns the folder's full path. */
  public static String check(SparkSession spark, Settings settings, String folder) {
    if (spark.sparkContext().getConf().getBoolean("spark.speculation", false)) {
      throw new GivewayException(
          "Option spark.speculation is true, but two attempts of one task must not write %s at once. Set it to false."
              .formatted(folder));
    }
    try {
      Path path = new Path(folder);
      Configuration hadoop = hadoop(spark, settings);
      RecoverableWriter.of(path, hadoop);
      return path.getFileSystem(hadoop).makeQualified(path).toString();
    } catch (IOException | IllegalArgumentException e) {
      throw new GivewayException(
          "Cannot open the folder '%s': %s. Correct its path."
              .formatted(folder, Failures.describe(e)));
    }
  }

  /** Appends a batch, whose two columns are a line's partition and the line. */
  public Written write(RollingState before, Dataset<Row> lines) {
    TaskWriter task =
        new TaskWriter(before, runPrefix, format, settings.get(FileOptions.FILE_SIZE), hadoop);
    JavaRDD<InternalRow> sorted =
        Catalyst.internalRows(lines.toDF("partition", "line").sortWithinPartitions("partition"));
    List<String> reports;
    try (Tasks tasks = Tasks.follow(Sessions.context(spark, before.folder()), before.folder())) {
      try {
        reports = sorted.mapPartitions(rows -> List.of(task.write(rows)).iterator()).collect();
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        Failures.uninterrupted(tasks::stop);
        throw e;
      }
    }
    int used = reports.size();
    List<RollingState.Open> open =
        new ArrayList<>(before.open().stream().filter(file -> file.slot() >= used).toList());
    List<FileState> rolled = new ArrayList<>(before.rolled());
    Set<String> partitions = new TreeSet<>();
    for (String text : reports) {
      TaskWriter.Report report =
          Json.checked(Json.parse(text), TaskWriter.Report.class, "A task's report");
      open.addAll(report.files().open());
      rolled.addAll(report.files().rolled());
      partitions.addAll(report.partitions());
      retried |= report.retried();
    }
    ProtocolStep.FILES_WRITTEN.reach("");
    return new Written(new RollingState(before.folder(), open, rolled), partitions);
  }

  /** Rolls the files that have been open or idle for too long, if it is time to check. */
  public RollingState rollDue(RollingState state) {
    if (Instant.now().isBefore(nextCheck)) {
      return state;
    }
    nextCheck = Instant.now().plus(settings.get(FileOptions.CHECK));
    long now = System.currentTimeMillis();
    return state.roll(
        file ->
            now - file.opened() >= settings.get(FileOptions.ROLLOVER).toMillis()
                || now - file.written() >= settings.get(FileOptions.INACTIVITY).toMillis());
  }

  /** Publishes the rolled files of a durable state, and returns the state without them. */
  public RollingState publish(RollingState state) {
    for (FileState file : state.rolled()) {
      ProtocolStep.FILE_PUBLISHING.reach(file.path().getName());
      withWriter(state, writer -> publish(writer, file));
      ProtocolStep.FILE_PUBLISHED.reach(file.path().getName());
    }
    return new RollingState(state.folder(), state.open(), List.of());
  }

  /** Frees what only the older state needed, and the leftovers of failed task attempts. */
  public void release(RollingState older, RollingState durable) {
    Set<FileState> kept = new HashSet<>(durable.files());
    older.files().stream()
        .filter(file -> !kept.contains(file))
        .forEach(file -> withWriter(older, writer -> writer.release(file)));
    if (retried) {
      retried = false;
      sweepThisRun(durable);
    }
  }

  /** Removes the data that earlier runs wrote but did not record. Call it when a run starts. */
  public void sweepEarlierRuns(RollingState durable) {
    withWriter(durable, writer -> writer.discardUnknown(writerPrefix, durable.files()));
  }

  /** Removes only this run's unrecorded data, so that a stale process cannot harm its successor. */
  public void sweepThisRun(RollingState durable) {
    withWriter(durable, writer -> writer.discardUnknown(runPrefix, durable.files()));
  }

  static String token() {
    return HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits()).substring(4);
  }

  private void publish(RecoverableWriter writer, FileState file) throws IOException {
    try {
      writer.recoverForCommit(file).commitAfterRecovery();
    } catch (FileNotFoundException | StreamCorruptedException lost) {
      if (!settings.get(FileOptions.SKIP_LOST)) {
        throw new IOException(
            "%s To go on without it, set %s=true for one run."
                .formatted(lost.getMessage(), FileOptions.SKIP_LOST.key()));
      }
      LoggerFactory.getLogger(RollingFiles.class)
          .error("{} The stream goes on without it.", lost.getMessage());
    }
  }

  private static Configuration hadoop(SparkSession spark, Settings settings) {
    Configuration hadoop = Sessions.sessionHadoop(spark);
    settings.under("fs.", FileOptions.PART_SIZE.key()).forEach(hadoop::set);
    return hadoop;
  }

  private void withWriter(RollingState state, IOConsumer<RecoverableWriter> work) {
    try {
      work.accept(RecoverableWriter.of(new Path(state.folder()), hadoop.value().value()));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
