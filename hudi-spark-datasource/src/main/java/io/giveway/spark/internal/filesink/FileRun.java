package io.giveway.spark.internal.filesink;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.config.FileOptions;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.partition.InputState;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.query.CheckpointFolder;
import io.giveway.spark.internal.query.QuerySink;
import io.giveway.spark.internal.query.SinkOptions;
import io.giveway.spark.internal.rolling.RollingFiles;
import io.giveway.spark.internal.rolling.RollingState;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Frames;
import io.giveway.spark.internal.shim.QueryRun;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a query that writes rolling files. It publishes only what completed batches wrote. */
final class FileRun implements QuerySink.Run {
  private static final Logger LOG = LoggerFactory.getLogger(FileRun.class);

  private final QueryRun query;
  private final FileStates states;
  private final LineEncoder lines;
  private final RollingFiles files;
  private final Optional<PartitionCommit> partitions;
  private final Settings settings;
  private FileStates.State current;

  /** The state of a batch whose checkpoint is not yet known to be complete. */
  private Optional<FileStates.State> pending = Optional.empty();

  FileRun(
      SparkSession spark,
      Map<String, String> options,
      List<String> partitionBy,
      String folder,
      QueryRun query,
      Counters counters) {
    CheckpointFolder stored = CheckpointFolder.of(query, "giveway-files");
    this.query = query;
    this.settings = Settings.of(SinkOptions.resolve(options, query.plan()));
    this.lines = new LineEncoder(spark, query.schema(), partitionBy, settings);
    this.states = FileStates.claim(stored);
    this.files = new RollingFiles(spark, settings, lines.format(), query.id());
    FolderOutput output =
        new FolderOutput(spark, folder, lines.partitionColumns(), settings, stored);
    this.partitions = PartitionCommit.of(spark, settings, output, counters);
    Optional<FileStates.State> restored = states.restore(query.completedBatch());
    // Without a state, the sweep below would delete the files of completed batches as orphans.
    if (restored.isEmpty()
        && query.completedBatch() >= 0
        && !settings.get(FileOptions.SKIP_LOST)) { // guard: files-state-gone
      throw new GivewayException(
          ("Batch %d is in the checkpoint, but %s has no state: it was deleted, or another sink has used the checkpoint."
                  + " Put that folder back, or start with a new checkpoint. To continue from here and abandon any unpublished files in %s, set %s=true for one run.")
              .formatted(
                  query.completedBatch(), stored.path(), folder, FileOptions.SKIP_LOST.key()));
    }
    this.current =
        restored.orElse(
            new FileStates.State(0, query.completedBatch(), RollingState.empty(folder), ""));
    restored.ifPresent(unused -> ProtocolStep.RESTORING.reach(""));
    states.keepOnly(current);
    change(current.files().rollAll(), current.partitions());
    files.sweepEarlierRuns(current.files());
    if (!current.files().folder().equals(folder)) {
      change(RollingState.empty(folder), current.partitions());
    }
  }

  @Override
  public void write(long batch, Dataset<Row> rows) {
    settle(batch - 1);
    if (batch <= current.batch()) {
      LOG.info("Batch {} is already in {}, and is skipped", batch, current.files().folder());
    } else if (partitions.isPresent()) {
      Frames.computedOnce(rows, once -> append(batch, once, EventTimes.of(once, settings)));
    } else {
      append(batch, Frames.plain(rows), EventTimes.NONE);
    }
  }

  @Override
  public void settle() {
    if (pending.isPresent()) {
      settle(query.completedBatch());
    }
    roll(files.rollDue(current.files()));
  }

  @Override
  public void idle() {
    partitions.ifPresent(commit -> commit.whenIdle(() -> completePartitions(InputState.CAUGHT_UP)));
  }

  @Override
  public void finish() {
    roll(current.files().rollAll());
    partitions.ifPresent(
        commit ->
            commit.finish(
                InputState.ENDED, () -> completePartitions(InputState.ENDED), query::isAborted));
  }

  @Override
  public void close() {
    try {
      if (!query.hasFailed()) {
        settle(query.completedBatch());
        // Only the next start can tell whether Spark has completed a pending batch.
        if (pending.isEmpty()) {
          roll(current.files().rollAll());
          files.sweepThisRun(current.files());
        }
      }
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      LOG.warn(
          "Some files in {} are not published yet; they are published when the query next starts",
          current.files().folder(),
          e);
    } finally {
      partitions.ifPresent(PartitionCommit::close);
    }
  }

  private void append(long batch, Dataset<Row> rows, EventTimes times) {
    RollingFiles.Written written = files.write(current.files(), lines.of(rows));
    FileStates.State next = advance(batch, written, times, InputState.FLOWING);
    pending = Optional.of(next);
    states.save(next);
    ProtocolStep.BATCH_STAGED.reach("");
  }

  /**
   * Returns the next state. Rolls the files of each partition that has become complete, so that its
   * rows are visible before its event is delivered.
   */
  private FileStates.State advance(
      long batch, RollingFiles.Written written, EventTimes times, InputState input) {
    PartitionCommit.Next next =
        partitions
            .map(commit -> commit.next(current.partitions(), written.partitions(), times, input))
            .orElse(new PartitionCommit.Next(current.partitions(), List.of()));
    return new FileStates.State(
        current.number() + 1,
        batch,
        written.state().roll(file -> next.complete().contains(file.partition())),
        next.state());
  }

  private void settle(long completed) {
    if (pending.isEmpty() || pending.get().batch() > completed) { // guard: files-checkpoint-first
      return;
    }
    FileStates.State next = pending.orElseThrow();
    pending = Optional.empty();
    ProtocolStep.BATCH_CHECKPOINTED.reach("");
    adopt(next);
  }

  private void completePartitions(InputState input) {
    FileStates.State next =
        advance(
            current.batch(),
            new RollingFiles.Written(current.files(), Set.of()),
            EventTimes.NONE,
            input);
    change(next.files(), next.partitions());
  }

  private void roll(RollingState next) {
    if (pending.isEmpty() && !next.rolled().isEmpty()) {
      change(next, current.partitions());
    }
  }

  /** Stores a state before adopting it, since Spark writes no checkpoint between batches. */
  private void change(RollingState nextFiles, String nextPartitions) {
    FileStates.State next = current.next(nextFiles, nextPartitions);
    // Use up the state's number first, since a save that fails may still have written its file.
    current = current.next(current.files(), current.partitions());
    states.save(next);
    adopt(next);
  }

  private void adopt(FileStates.State next) {
    RollingState older = current.files();
    current = next;
    states.keepOnly(next);
    if (!next.files().rolled().isEmpty()) {
      // Readers may move or delete a published file, so drop it from the stored state at once.
      current = next.next(files.publish(next.files()), next.partitions());
      states.save(current);
      states.keepOnly(current);
    }
    files.release(older, current.files());
    partitions.ifPresent(commit -> commit.visible(current.partitions()));
  }
}
