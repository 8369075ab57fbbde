package io.giveway.table.internal.adapter.batch;

import io.giveway.clustering.hooks.GivewayLockProvider;
import io.giveway.table.internal.adapter.ClientFields;
import io.giveway.table.internal.adapter.heartbeat.WriteHeartbeats;
import io.giveway.table.internal.adapter.smallbatch.SmallBatchClient;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieTable;

/** The write client of one batch. Exposes the state Hudi keeps between write and commit. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public final class BatchClient extends SmallBatchClient {
  private static final long serialVersionUID = 1L;

  /**
   * Creates a client.
   *
   * @param warm a freshly opened table, if the client should use cached table state
   * @param waited receives the duration in milliseconds of each wait for the table lock
   */
  public BatchClient(
      HoodieEngineContext context,
      HoodieWriteConfig config,
      Optional<HoodieTableMetaClient> warm,
      LongConsumer waited) {
    super(context, config, warm.orElse(null));
    ClientFields.setTransactions(
        this,
        new TransactionManager(txnManager.getLockManager(), true) {
          @Override
          public void beginStateChange(Option<HoodieInstant> instant, Option<HoodieInstant> last) {
            long began = System.nanoTime();
            super.beginStateChange(instant, last);
            waited.accept(Duration.ofNanos(System.nanoTime() - began).toMillis());
          }
        });
  }

  public WriteHeartbeats heartbeats() {
    return (WriteHeartbeats) heartbeatClient;
  }

  /** The latest commit when the write began. */
  public Optional<String> baseline() {
    return lastCompletedTxnAndMetadata.toJavaOptional().map(last -> last.getLeft().requestedTime());
  }

  /** The instants that were pending when the write began. */
  public Set<String> concurrent() {
    return pendingInflightAndRequestedInstants;
  }

  /** Restores the state that the writing client would have used to detect conflicts. */
  public void setBaseline(Optional<HoodieInstant> baseline, Set<String> concurrent) {
    pendingInflightAndRequestedInstants = concurrent;
    lastCompletedTxnAndMetadata =
        Option.fromJavaOptional(baseline.map(commit -> Pair.of(commit, Map.<String, String>of())));
  }

  public HoodieTableMetaClient openTable() {
    return createMetaClient(false);
  }

  /** Rechecks the lock and the heartbeat: this last step before the commit can be slow. */
  @Override
  protected void writeTableMetadata(
      HoodieTable table, String instant, HoodieCommitMetadata metadata) {
    super.writeTableMetadata(table, instant, metadata);
    if (txnManager.getLockManager().getLockProvider() instanceof GivewayLockProvider own) {
      own.getLock().confirm();
    }
    heartbeats().confirm(instant);
  }
}
