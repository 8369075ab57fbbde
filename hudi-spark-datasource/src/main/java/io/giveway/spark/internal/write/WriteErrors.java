package io.giveway.spark.internal.write;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.exception.HoodieException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fails a batch if Hudi could not write some rows, unless the user allows commits with errors. */
final class WriteErrors {
  private static final Logger LOG = LoggerFactory.getLogger(WriteErrors.class);

  private WriteErrors() {}

  static void check(Batch batch, StagedCommit staged, TableSetup setup) {
    long errors = staged.stats().stream().mapToLong(HoodieWriteStat::getTotalWriteErrors).sum();
    if (errors > 0 && !setup.settings().is(TableWriter.COMMIT_ON_ERRORS, "true")) {
      throw new HoodieException(
          "Hudi could not write some rows of batch %d; its log has their errors."
              .formatted(batch.id()));
    } else if (errors > 0) {
      LOG.error(
          "{}: batch {} commits without {} rows that failed, as asked",
          setup.path(),
          batch.id(),
          errors);
    }
  }
}
