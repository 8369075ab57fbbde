package io.giveway.spark.internal.stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Rollbacks;
import io.giveway.clustering.internal.table.Timeline;
import io.giveway.spark.internal.ingest.Ingestion;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.partition.Tracker;
import io.giveway.spark.internal.write.Staged;
import io.giveway.spark.internal.write.TableWriter;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The two-phase commit of a query. Each staging of a batch has a folder in the checkpoint, with the
 * rows, the instants that it started, and last its commit info. The folder stays until the batch is
 * in the table, so every step can be cut off and is taken up again from what is stored.
 */
final class TwoPhase {
  static final String FOLDER = "giveway";

  private static final String INFO = "staged.json";
  private static final String ROWS = "rows";
  private static final String STARTED = "instant-";

  /** The note in the table that names the latest staged batch, in case the folder is lost. */
  private static final String NOTE = "staged";

  private final Ingestion ingestion;
  private final TableWriter writer;
  private final Settings settings;
  private final CheckpointFolder root;
  private final KeptRows kept;
  private boolean unsettled = true;
  private boolean restoring = true;

  TwoPhase(
      SparkSession spark, Ingestion ingestion, Settings settings, CheckpointFolder checkpoint) {
    this.ingestion = ingestion;
    this.writer = ingestion.writer();
    this.settings = settings;
    this.root = checkpoint.child(FOLDER);
    this.kept = new KeptRows(spark);
  }

  boolean isSettled() {
    return !unsettled;
  }

  /** Phase one. Readers see nothing of it. */
  void stage(long batch, Dataset<Row> input) {
    unsettled = true;
    String name = "%d-%s".formatted(batch, UUID.randomUUID());
    CheckpointFolder folder = root.child(name);
    Optional<KeptRows.Manifest> manifest = kept.write(input, folder.child(ROWS));
    if (manifest.isEmpty()) {
      // An earlier staging of this batch may have had rows, which the checkpoint will not cover.
      writer.changeLog(log -> log.forget(NOTE));
      root.names().stream().filter(other -> batchOf(other) == batch).forEach(root::delete);
      return;
    }
    Dataset<Row> rows = kept.read(manifest.get(), folder.child(ROWS)).orElseThrow();
    EventTimes times = EventTimes.of(rows, settings);
    if (writer.table().filter(table -> !table.timeline().completed().isEmpty()).isEmpty()) {
      // Hudi takes files from before a table's first commit for committed ones.
      ingestion.store(UnaryOperator.identity(), Tracker.Input.FLOWING);
    }
    AtomicReference<Optional<Staged>> staged = new AtomicReference<>(Optional.empty());
    writer.stage(
        ingestion.batch(batch, () -> rows, times, UnaryOperator.identity()),
        instant -> folder.touch(STARTED + instant),
        commit -> staged.set(Optional.of(commit)));
    Staged commit = Objects.requireNonNull(staged.get()).orElseThrow();
    Step.BATCH_WRITTEN.reach(commit.instant());
    folder.write(INFO, new StagedBatch(batch, commit, manifest.get(), times).toJson());
    writer.changeLog(
        log ->
            log.note(NOTE, Json.versioned().put("batch", batch).put("instant", commit.instant())));
    Step.BATCH_STAGED.reach(commit.instant());
  }

  /**
   * Phase two, and the restore: publishes each staged batch up to the latest that Spark has
   * completed, and rolls back every other instant that a staging has started.
   */
  void settle(long completed, Supplier<Duration> gap) {
    if (!unsettled) {
      return;
    }
    List<String> names =
        root.names().stream().sorted(Comparator.comparingLong(TwoPhase::batchOf)).toList();
    if (restoring && !names.isEmpty()) {
      Step.RESTORING.reach("");
    }
    for (long batch : names.stream().mapToLong(TwoPhase::batchOf).distinct().toArray()) {
      if (batch > completed) { // guard: checkpoint-first
        continue;
      }
      if (batch <= ingestion.lastBatch()) {
        continue;
      }
      publish(names.stream().filter(name -> batchOf(name) == batch).map(root::child).toList(), gap);
    }
    if (restoring) {
      requireNothingLost(completed);
    }
    rollBack(names);
    // An orphan's rows stay until its replay is in: a stale driver may yet complete its checkpoint.
    names.stream().filter(name -> batchOf(name) <= ingestion.lastBatch()).forEach(root::delete);
    unsettled =
        names.stream()
            .anyMatch(name -> batchOf(name) > ingestion.lastBatch() && batchOf(name) > completed);
    restoring = false;
  }

  /** Any staging of a batch will do. One whose instant is still there saves writing it again. */
  private void publish(List<CheckpointFolder> stagings, Supplier<Duration> gap) {
    Map<StagedBatch, CheckpointFolder> found = new LinkedHashMap<>();
    stagings.stream()
        .filter(folder -> folder.names().contains(INFO))
        .forEach(folder -> found.put(StagedBatch.fromJson(folder.read(INFO)), folder));
    Optional<StagedBatch> chosen =
        found.keySet().stream().max(Comparator.comparing(one -> one.commit().instant()));
    if (chosen.isEmpty()) {
      return;
    }
    StagedBatch staged = chosen.get();
    String instant = staged.commit().instant();
    Step.BATCH_CHECKPOINTED.reach(instant);
    CheckpointFolder folder = Objects.requireNonNull(found.get(staged));
    Supplier<Dataset<Row>> rows =
        () ->
            kept.read(staged.rows(), folder.child(ROWS))
                .orElseThrow(
                    () ->
                        lost(
                            staged.batch(),
                            instant,
                            "its instant was rolled back and its rows in %s are gone"
                                .formatted(folder.path())));
    writer.publish(
        ingestion.batch(staged.batch(), rows, staged.times(), UnaryOperator.identity()),
        staged.commit(),
        staged.rows().schema());
    Step.BATCH_PUBLISHED.reach(instant);
    ingestion.afterCommit(gap.get());
  }

  private void requireNothingLost(long completed) {
    JsonNode note = writer.log().map(log -> log.note(NOTE)).orElse(Json.object());
    long batch = note.path("batch").asLong(-1);
    if (batch > ingestion.lastBatch() && batch <= completed) { // guard: staging-gone
      throw lost(
          batch, note.path("instant").asText(), "its files in %s are gone".formatted(root.path()));
    }
  }

  private void rollBack(List<String> names) {
    List<String> instants =
        names.stream()
            .flatMap(name -> root.child(name).names().stream())
            .filter(file -> file.startsWith(STARTED))
            .map(file -> file.substring(STARTED.length()))
            .toList();
    Optional<Timeline> seen =
        instants.isEmpty() ? Optional.empty() : writer.table().map(GuardedTable::timeline);
    for (String instant : instants) {
      if (seen.flatMap(now -> now.find(instant))
          .filter(found -> !found.isCompleted())
          .isPresent()) {
        writer.asOwner((table, now) -> new Rollbacks(table).removeWrite(now, instant));
      }
    }
  }

  private GivewayException lost(long batch, String instant, String how) {
    return new GivewayException(
        ("Batch %1$d is in the checkpoint but not in the table: it was staged as instant %2$s, and %3$s."
                + " To have the source replay it, delete commits/%1$d and every later file of commits and offsets in %4$s, and start again."
                + " To go on without its rows, delete %5$s and %6$s.")
            .formatted(
                batch,
                instant,
                how,
                root.path().getParent(),
                root.path(),
                writer.log().map(log -> log.pathOf(NOTE)).orElse("nothing else")));
  }

  private static long batchOf(String name) {
    return name.matches("\\d{1,18}-.*")
        ? Long.parseLong(name.substring(0, name.indexOf('-')))
        : Long.MAX_VALUE;
  }
}
