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
 * The two-phase commit of a query. Each staging of a batch has a folder in the checkpoint, with the
 * rows, the instants that it started, and last its commit info. The folder stays until the batch is
 * in the table, so every step can be cut off and is taken up again from what is stored.
 */
public final class TwoPhaseCommit {
  public static final String FOLDER = "giveway";

  private static final String INFO = "staged.json";
  private static final String ROWS = "rows";
  private static final String STARTED = "instant-";

  /** The note in the table that names the latest staged batch, in case the folder is lost. */
  private static final String NOTE = "staged";

  private final Ingestion ingestion;
  private final TableWriter writer;
  private final Settings settings;
  private final CheckpointFolder root;
  private final SavedBatchRows kept;
  private boolean unsettled = true;
  private boolean restoring = true;

  public TwoPhaseCommit(
      SparkSession spark, Ingestion ingestion, Settings settings, QueryRun query) {
    this.ingestion = ingestion;
    this.writer = ingestion.writer();
    this.settings = settings;
    this.root = CheckpointFolder.of(query, FOLDER);
    this.kept = new SavedBatchRows(spark);
  }

  public boolean isSettled() {
    return !unsettled;
  }

  /** Phase one: saves the rows, and writes them into an instant that stays pending. */
  public void stage(long batch, Dataset<Row> input) {
    unsettled = true;
    String name = "%d-%s".formatted(batch, UUID.randomUUID());
    CheckpointFolder folder = root.child(name);
    Optional<SavedBatchRows.Manifest> manifest = kept.write(input, folder.child(ROWS));
    if (manifest.isEmpty()) {
      // An earlier staging of this batch may have had rows, which the checkpoint will not cover.
      writer.changeLog(log -> log.forget(NOTE));
      root.names().stream().filter(other -> batchOf(other) == batch).forEach(root::delete);
      return;
    }
    Dataset<Row> rows = kept.read(manifest.get(), folder.child(ROWS)).orElseThrow();
    EventTimes times = EventTimes.of(rows, settings);

    StagedCommit commit =
        writer.stage(
            ingestion.batch(batch, () -> rows, times, UnaryOperator.identity()),
            instant -> folder.touch(STARTED + instant));
    ProtocolStep.BATCH_WRITTEN.reach(commit.instant());
    folder.write(INFO, new StagedBatch(batch, commit, manifest.get(), times).toJson());
    writer.changeLog(
        log ->
            log.note(NOTE, Json.versioned().put("batch", batch).put("instant", commit.instant())));
    ProtocolStep.BATCH_STAGED.reach(commit.instant());
  }

  /**
   * Phase two, and the restore: publishes each staged batch up to the latest that Spark has
   * completed, and rolls back every other instant that a staging has started.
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
    // Saved rows stay until their batch is in the table: an older driver may yet checkpoint it.
    names.stream().filter(name -> batchOf(name) <= ingestion.lastBatch()).forEach(root::delete);
    unsettled =
        names.stream()
            .anyMatch(name -> batchOf(name) > ingestion.lastBatch() && batchOf(name) > completed);
    restoring = false;
  }

  /** A batch may have been staged several times. The latest is the likeliest to be pending. */
  private void publish(List<String> stagings, Supplier<Duration> gap) {
    Map<StagedBatch, CheckpointFolder> found = new LinkedHashMap<>();
    stagings.stream()
        .map(root::child)
        .filter(folder -> folder.names().contains(INFO))
        .forEach(folder -> found.put(StagedBatch.fromJson(folder.read(INFO)), folder));
    Optional<StagedBatch> chosen =
        found.keySet().stream().max(Comparator.comparing(one -> one.commit().instant()));
    if (chosen.isEmpty()) {
      return;
    }
    StagedBatch staged = chosen.get();
    String instant = staged.commit().instant();
    ProtocolStep.BATCH_CHECKPOINTED.reach(instant);
    CheckpointFolder folder = Objects.requireNonNull(found.get(staged));
    Supplier<Dataset<Row>> rows =
        () ->
            kept.read(staged.rows(), folder.child(ROWS))
                .orElseThrow(() -> lost(staged.batch(), instant).rowsGone(folder));
    writer.publish(
        ingestion.batch(staged.batch(), rows, staged.times(), UnaryOperator.identity()),
        staged.commit(),
        staged.rows().schema());
    ProtocolStep.BATCH_PUBLISHED.reach(instant);
    ingestion.afterCommit(gap.get());
  }

  private void requireNothingLost(long completed) {
    JsonNode note = writer.log().map(log -> log.note(NOTE)).orElse(Json.object());
    long batch = note.path("batch").asLong(-1);
    if (batch > ingestion.lastBatch() && batch <= completed) { // guard: staging-gone
      throw lost(batch, note.path("instant").asText())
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
    return new LostBatch(
        batch, instant, root, writer.log().map(log -> log.pathOf(NOTE)).orElse("nothing else"));
  }

  private static long batchOf(String name) {
    return name.matches("\\d{1,18}-.*")
        ? Long.parseLong(name.substring(0, name.indexOf('-')))
        : Long.MAX_VALUE;
  }
}
