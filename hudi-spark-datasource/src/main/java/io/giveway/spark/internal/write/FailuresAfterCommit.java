package io.giveway.spark.internal.write;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.util.Failures;
import org.apache.hudi.exception.HoodieException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the consecutive batches that have committed and then failed. */
final class FailuresAfterCommit {
  private static final Logger LOG = LoggerFactory.getLogger(FailuresAfterCommit.class);

  private final TableSetup setup;
  private int count;

  FailuresAfterCommit(TableSetup setup) {
    this.setup = setup;
  }

  void reset() {
    count = 0;
  }

  /** A failure after the commit needs no retry: the next batch cleans and syncs again. */
  void tolerate(long batch, Exception failure) {
    if (++count >= setup.settings().get(StreamOptions.RETRIES)) {
      throw new HoodieException(
          "Batch %d is committed, but a step after the commit, such as cleaning or metastore sync, has failed %d times in a row: %s. Fix that and restart the query; the batch is not written again."
              .formatted(batch, count, Failures.describe(failure)),
          failure);
    }
    LOG.warn(
        "{}: batch {} is committed, but a step after the commit failed",
        setup.path(),
        batch,
        failure);
  }
}
