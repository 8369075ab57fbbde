package io.giveway.table.internal.adapter.batch;

import io.giveway.table.internal.timeline.Timeline;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.spark.sql.SparkSession;

/**
 * The only place where a batch commits: either directly with the client that wrote it, or after
 * {@link #defer} and {@link #resume} with another client, in any process. Hudi takes the lock, runs
 * the write check, commits, and then cleans and archives.
 */
public record InstantCommitter(SparkSession spark, BatchClient client) {
  /** Commits, and syncs the metastore. */
  public void commit(StagedCommit staged) {
    client.commitStats(
        staged.instant(),
        staged.stats(),
        Option.of(staged.extra()),
        staged.action(),
        staged.replaced(),
        Option.empty());
    HudiDatasource.sync(spark, client.getConfig());
  }

  /** Commits an instant that has only commit metadata and no files. */
  public void commitWithoutRows() {
    String instant = client.startCommit();
    HoodieTableMetaClient table =
        client.initTable(WriteOperationType.UPSERT, Option.of(instant)).getMetaClient();
    client.preWrite(instant, WriteOperationType.UPSERT, table);
    String action = table.getCommitActionType();
    HoodieInstant requested =
        table.createNewInstant(HoodieInstant.State.REQUESTED, action, instant);
    table.getActiveTimeline().transitionRequestedToInflight(requested, Option.empty());
    client.commitStats(instant, List.of(), Option.empty(), action);
  }

  /** Leaves the instant pending. It stays alive until its latest heartbeat expires. */
  public void defer(StagedCommit staged) {
    try {
      client.heartbeats().suspend(staged.instant());
    } finally {
      client.releaseResources(staged.instant());
    }
  }

  /** Restores the writing client's state in a new client. Throws if the heartbeat is lost. */
  public void resume(StagedCommit staged, Timeline now) {
    HoodieTableMetaClient table = now.metaClient();
    client.getConfig().setSchema(staged.schema());
    // Sets up the table services, but does not validate the rows a second time.
    client.getConfig().setValue("hoodie.prewrite.validators", "");
    client.preWrite(staged.instant(), staged.operation(), table);
    client.setWriteTimer(table.getCommitActionType());
    Function<String, HoodieInstant> archived =
        time -> table.createNewInstant(HoodieInstant.State.COMPLETED, staged.action(), time, time);
    client.setBaseline(
        Optional.ofNullable(staged.baseline())
            .map(time -> now.find(time).orElse(archived.apply(time))),
        staged.concurrent());
    client.heartbeats().resume(staged.instant());
  }
}
