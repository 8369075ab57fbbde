package io.giveway.spark.internal.exactlyonce;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.query.CheckpointFolder;
import io.giveway.spark.internal.query.StockMarks;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Builds the error for a batch that is in the checkpoint but not in the table.
 *
 * @param instant the instant under which the batch was staged
 * @param staging the checkpoint's folder of staged batches
 * @param statusFile the path of the table's status file that names the batch
 */
record LostBatch(long batch, String instant, CheckpointFolder staging, String statusFile) {
  /** Reports lost rows. The batch was never published, so all earlier batches are in the table. */
  GivewayException rowsGone(CheckpointFolder folder) {
    return error(
        "its instant was rolled back and its rows in %s are gone".formatted(folder.path()), batch);
  }

  /**
   * Reports a lost staging folder. The batch may have been published and undone, along with every
   * batch after the table's last one. Later batches that stock Hudi's sink wrote are not replayed.
   */
  GivewayException stagingGone(GuardedTable table, long lastCommitted) {
    StockMarks stockMarks = new StockMarks(table, checkpoint().path());
    Optional<Long> lastStockBatch =
        loggedBatches().stream()
            .filter(other -> other > lastCommitted && other < batch)
            .sorted(Comparator.reverseOrder())
            .filter(stockMarks::isCommitted)
            .findFirst();
    return error(
        "a restore or a rollback has undone it, or its files in %s are gone"
            .formatted(staging.path()),
        lastStockBatch.orElse(lastCommitted) + 1);
  }

  private GivewayException error(String how, long first) {
    // Spark starts a batch from the previous batch's offsets; without any, it starts at batch 0.
    String replay =
        loggedBatches().contains(Math.max(0, first - 1))
            ? "To have the source replay from batch %1$d on, delete commits/%1$d and every later file of commits and offsets in %2$s, including their hidden .crc files, and restart the query."
                .formatted(first, checkpoint().path())
            : "The checkpoint no longer reaches back to batch %d; to load those rows again, start a query with a new checkpoint."
                .formatted(first);
    return new GivewayException(
        "Batch %d is in the checkpoint but not in the table: it was staged as instant %s, and %s. %s To go on without the missing rows, delete %s and %s."
            .formatted(batch, instant, how, replay, staging.path(), statusFile));
  }

  /** Returns the batches whose offsets Spark still keeps. */
  private List<Long> loggedBatches() {
    return checkpoint().child("offsets").names().stream()
        .filter(name -> name.matches("\\d{1,18}"))
        .map(Long::valueOf)
        .toList();
  }

  private CheckpointFolder checkpoint() {
    return new CheckpointFolder(staging.fs(), staging.path().getParent());
  }
}
