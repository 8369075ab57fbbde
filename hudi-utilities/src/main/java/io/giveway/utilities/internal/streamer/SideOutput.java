package io.giveway.utilities.internal.streamer;

import io.giveway.spark.files.FileState;
import io.giveway.spark.internal.ingest.Ingestion;
import io.giveway.spark.internal.rolling.FileFormat;
import io.giveway.spark.internal.rolling.RollingFiles;
import io.giveway.spark.internal.rolling.RollingState;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.cli.OptionsCommand;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Writes the archive or the rejects as rolling files whose state is in the table's commits. Only
 * committed files are published, and a restart publishes all of them, so each line appears once.
 */
final class SideOutput {
  private final String key;
  private final String statusFile;
  private final TableWriter writer;
  private final RollingFiles files;
  private final boolean enabled;

  /** The published files of the latest commit's state. Readers may have removed them since. */
  private final Set<String> published = new TreeSet<>();

  private RollingState current;
  private RollingState pending;
  private boolean swept;

  SideOutput(
      SparkSession spark,
      StreamSetup setup,
      Setting<String> option,
      String name,
      Ingestion ingestion) {
    String folder = setup.settings().get(option);
    this.key = "giveway.stream." + name;
    this.statusFile = name + "-published";
    this.writer = ingestion.writer();
    this.enabled = !folder.isEmpty();
    String table = OptionsCommand.full("the table", setup.path(), Sessions.hadoop(spark));
    this.files =
        new RollingFiles(
            spark,
            setup.settings(),
            FileFormat.JSON,
            name + "-" + DigestUtils.sha256Hex(table).substring(0, 12));
    RollingState empty =
        RollingState.empty(enabled ? RollingFiles.check(spark, setup.settings(), folder) : "");
    writer
        .log()
        .ifPresent(
            log ->
                log.note(statusFile).path("files").forEach(file -> published.add(file.asText())));
    Optional.ofNullable(ingestion.state().get(key))
        .map(text -> RollingState.fromJson(Json.parse(text)))
        .ifPresent(stored -> publish(stored.rollAll()));
    sweepOnce(empty);
    this.current = empty;
    this.pending = empty;
  }

  /** Appends a column of lines. They are published only after {@link #record} and a commit. */
  void write(Dataset<Row> lines) {
    if (enabled) {
      Dataset<Row> rows = lines.select(functions.lit(""), lines.col(lines.columns()[0]));
      pending = files.write(current, rows).state();
    }
  }

  void record(Map<String, String> state) {
    state.compute(
        key, (same, old) -> pending.files().isEmpty() ? null : pending.toJson().toString());
  }

  void committed() {
    RollingState older = current;
    published.clear();
    adopt(files.rollDue(pending));
    if (enabled) {
      files.release(older, current);
    }
    sweepOnce(current);
  }

  void whenIdle() {
    adopt(files.rollDue(current));
  }

  /**
   * Publishes the open files. Do not call after a failure: the last commit's outcome is unknown.
   */
  void finish() {
    adopt(current.rollAll());
  }

  /** Cleans up after earlier runs, but only once the table exists, which fences those runs out. */
  private void sweepOnce(RollingState durable) {
    if (enabled && !swept && writer.table().isPresent()) {
      files.sweepEarlierRuns(durable);
      swept = true;
    }
  }

  private void adopt(RollingState state) {
    current = publish(state);
    pending = current;
  }

  private RollingState publish(RollingState state) {
    for (FileState file : state.rolled()) {
      if (published.add(file.path().getName())) {
        files.publish(new RollingState(state.folder(), List.of(), List.of(file)));
        writer
            .log()
            .ifPresent(log -> log.note(statusFile, Json.versioned(Map.of("files", published))));
      }
    }
    return new RollingState(state.folder(), state.open(), List.of());
  }
}
