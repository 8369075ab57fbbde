package io.giveway.spark.internal.exactlyonce;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.spark.internal.ingest.Ingestion;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.query.CheckpointFolder;
import io.giveway.spark.internal.shim.QueryRun;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.util.Json;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The two-phase commit of a query. Each attempt to stage a batch has a folder in the checkpoint. It
 * holds the rows, the instants that were started, and, written last, the commit info. The folder
 * stays until the batch is in the table, so any step can be interrupted and resumed.
 */
public final class TwoPhaseCommit {
  public static final String FOLDER = "giveway";

  private static final String INFO = "staged.json";
  private static final String ROWS = "rows";
  private static final String STARTED = "instant-";

  /** The table's status file that names the latest staged batch, in case its folder is lost. */
  private static final String STATUS_FILE = "staged";

  private final Ingestion ingestion;
  private final TableWriter writer;
  private final Settings settings;
  private final CheckpointFolder root;
  private final SavedBatchRows savedRows;
  private boolean unsettled = true;
  private boolean restoring = true;

  public TwoPhaseCommit(
      SparkSession spark, Ingestion ingestion, Settings settings, QueryRun query) {
    this.ingestion = ingestion;
    this.writer = ingestion.writer();
    this.settings = settings;
    this.root = CheckpointFolder.of(query, FOLDER);
    this.savedRows = new SavedBatchRows(spark);
  }

  public boolean isSettled() {
    return !unsettled;
  }

  /** Phase one: saves the rows, and writes them into an instant that stays pending. */
  public void stage(long batch, Dataset<Row> input) {
    unsettled = true;
    String name = "%d-%s".formatted(batch, UUID.randomUUID());
    CheckpointFolder folder = root.child(name);
    Optional<SavedBatchRows.Manifest> manifest = savedRows.write(input, folder.child(ROWS));
    if (manifest.isEmpty()) {
      // An earlier attempt at this batch may have staged rows, which the checkpoint will not cover.
      writer.changeLog(log -> log.forget(STATUS_FILE));
      root.names().stream().filter(other -> batchOf(other) == batch).forEach(root::delete);
      return;
    }
    Dataset<Row> rows = savedRows.read(manifest.get(), folder.child(ROWS)).orElseThrow();
    EventTimes times = EventTimes.of(rows, settings);

    StagedCommit commit =
        writer.stage(
            ingestion.batch(batch, () -> rows, times, UnaryOperator.identity()),
            instant -> folder.touch(STARTED + instant));
    ProtocolStep.BATCH_WRITTEN.reach(commit.instant());
    folder.write(INFO, new StagedBatch(batch, commit, manifest.get(), times).toJson());
    JsonNode status = Json.versioned().put("batch", batch).put("instant", commit.instant());
    writer.changeLog(log -> log.note(STATUS_FILE, status));
    ProtocolStep.BATCH_STAGED.reach(commit.instant());
  }

  /**
   * Phase two, also run on restart: publishes each staged batch up to the latest that Spark has
   * completed, and rolls back every other instant that was started for staging.
   */
  public void settle(long completed, Supplier<Duration> gap) {
    if (!unsettled) {
      return;
    }
    List<String> names =
        root.names().stream().sorted(Comparator.comparingLong(TwoPhaseCommit::batchOf)).toList();
    if (restoring && !names.isEmpty()) {
      ProtocolStep.RESTORING.reach("");
    }
    for (long batch : names.stream().mapToLong(TwoPhaseCommit::batchOf).distinct().toArray()) {
      if (batch > completed) { // guard: checkpoint-first
        continue;
      }
      if (batch > ingestion.lastBatch()) {
        publish(names.stream().filter(name -> batchOf(name) == batch).toList(), gap);
      }
    }
    if (restoring) {
      requireNothingLost(completed);
    }
    rollBack(names);
    // Saved rows stay until their batch is in the table: an older driver may still checkpoint it.
    names.stream().filter(name -> batchOf(name) <= ingestion.lastBatch()).forEach(root::delete);
    unsettled =
        names.stream()
            .anyMatch(name -> batchOf(name) > ingestion.lastBatch() && batchOf(name) > completed);
    restoring = false;
  }

  /** Publishes the latest attempt to stage a batch, which is the likeliest to be still pending. */
  private void publish(List<String> stagings, Supplier<Duration> gap) {
    Map<StagedBatch, CheckpointFolder> found = new LinkedHashMap<>();
    stagings.stream()
        .map(root::child)
        .filter(folder -> folder.names().contains(INFO))
        .forEach(folder -> found.put(StagedBatch.fromJson(folder.read(INFO)), folder));
    Optional<StagedBatch> latest =
        found.keySet().stream().max(Comparator.comparing(attempt -> attempt.commit().instant()));
    if (latest.isEmpty()) {
      return;
    }
    StagedBatch staged = latest.get();
    String instant = staged.commit().instant();
    ProtocolStep.BATCH_CHECKPOINTED.reach(instant);
    CheckpointFolder folder = Objects.requireNonNull(found.get(staged));
    Supplier<Dataset<Row>> rows =
        () ->
            savedRows
                .read(staged.rows(), folder.child(ROWS))
                .orElseThrow(() -> lost(staged.batch(), instant).rowsGone(folder));
    writer.publish(
        ingestion.batch(staged.batch(), rows, staged.times(), UnaryOperator.identity()),
        staged.commit(),
        staged.rows().schema());
    ProtocolStep.BATCH_PUBLISHED.reach(instant);
    ingestion.afterCommit(gap.get());
  }

  private void requireNothingLost(long completed) {
    JsonNode status = writer.log().map(log -> log.note(STATUS_FILE)).orElse(Json.object());
    long batch = status.path("batch").asLong(-1);
    if (batch > ingestion.lastBatch() && batch <= completed) { // guard: staging-gone
      throw lost(batch, status.path("instant").asText())
          .stagingGone(writer.table().orElseThrow(), ingestion.lastBatch());
    }
  }

  private void rollBack(List<String> names) {
    List<String> instants =
        names.stream()
            .flatMap(name -> root.child(name).names().stream())
            .filter(file -> file.startsWith(STARTED))
            .map(file -> file.substring(STARTED.length()))
            .toList();
    for (String instant : instants) {
      Optional<HoodieInstant> found =
          writer.table().flatMap(table -> table.timeline().find(instant));
      if (found.isPresent() && !found.get().isCompleted()) {
        writer.asLatestRun((table, now) -> new Rollbacks(table).removeWrite(now, instant));
      }
    }
  }

  private LostBatch lost(long batch, String instant) {
    String statusFile = writer.log().map(log -> log.pathOf(STATUS_FILE)).orElse("nothing else");
    return new LostBatch(batch, instant, root, statusFile);
  }

  private static long batchOf(String name) {
    return name.matches("\\d{1,18}-.*")
        ? Long.parseLong(name.substring(0, name.indexOf('-')))
        : Long.MAX_VALUE;
  }
}
