package io.giveway.spark.internal.write;

import io.giveway.clustering.internal.direct.DirectClient;
import io.giveway.clustering.internal.table.Timeline;
import io.giveway.spark.internal.service.Counters;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.hudi.callback.common.WriteStatusValidator;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.TableWriteStats;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.api.java.JavaRDD;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stream's write client. It counts its waits for the lock, and can commit what another wrote. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
class StreamClient extends DirectClient {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(StreamClient.class);

  StreamClient(HoodieEngineContext context, HoodieWriteConfig config, Counters counters) {
    super(context, config);
    TransactionManager timed =
        new TransactionManager(txnManager.getLockManager(), true) {
          @Override
          public void beginStateChange(
              Option<HoodieInstant> instant, Option<HoodieInstant> lastCompleted) {
            long began = System.nanoTime();
            super.beginStateChange(instant, lastCompleted);
            counters.add(
                Counters.Counter.LOCK_WAIT_MS,
                Duration.ofNanos(System.nanoTime() - began).toMillis());
          }
        };
    try {
      Field manager = BaseHoodieClient.class.getDeclaredField("txnManager");
      manager.setAccessible(true);
      manager.set(this, timed);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Hudi's write client differs from that of 1.2.0", e);
    }
  }

  @Override
  public boolean commit(
      String instant,
      JavaRDD<WriteStatus> statuses,
      Option<Map<String, String>> extra,
      String action,
      Map<String, List<String>> replaced,
      Option<BiConsumer<HoodieTableMetaClient, HoodieCommitMetadata>> beforeCommit,
      Option<WriteStatusValidator> validator) {
    WriteStatusValidator lenient =
        (rows, errors, failed) -> {
          if (errors > 0) {
            LOG.error(
                "{} of {} rows could not be written, and commit {} goes on without them as --commit-on-errors asks",
                errors,
                rows,
                instant);
          }
          return true;
        };
    boolean onErrors = config.getProps().getBoolean(TableWriter.COMMIT_ON_ERRORS, false);
    return super.commit(
        instant,
        statuses,
        extra,
        action,
        replaced,
        beforeCommit,
        onErrors ? Option.of(lenient) : validator);
  }

  /** Commits a staged instant as the client that wrote it would have. */
  void publish(Staged staged, Timeline now) {
    config.setSchema(staged.schema());
    setOperationType(staged.operation());
    pendingInflightAndRequestedInstants = staged.concurrent();
    lastCompletedTxnAndMetadata =
        Option.fromJavaOptional(
            staged
                .baseline()
                .map(
                    time ->
                        now.find(time)
                            .orElseGet(
                                () ->
                                    now.metaClient()
                                        .createNewInstant(
                                            HoodieInstant.State.COMPLETED,
                                            staged.action(),
                                            time,
                                            time)))
                .map(instant -> Pair.of(instant, Map.<String, String>of())));
    heartbeatClient.start(staged.instant());
    commitStats(
        staged.instant(),
        new TableWriteStats(staged.stats()),
        Option.of(staged.extra()),
        staged.action(),
        staged.replaced(),
        Option.empty(),
        true,
        Option.empty());
  }

  /** Makes a commit without rows. */
  void commitNothing() {
    String instant = startCommit();
    HoodieTable table = initTable(WriteOperationType.UPSERT, Option.of(instant));
    HoodieTableMetaClient metaClient = table.getMetaClient();
    preWrite(instant, WriteOperationType.UPSERT, metaClient);
    String action = metaClient.getCommitActionType();
    metaClient
        .getActiveTimeline()
        .transitionRequestedToInflight(
            metaClient.createNewInstant(HoodieInstant.State.REQUESTED, action, instant),
            Option.empty());
    commitStats(instant, List.of(), Option.empty(), action);
  }
}
