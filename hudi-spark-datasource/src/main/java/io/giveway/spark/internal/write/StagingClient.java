package io.giveway.spark.internal.write;

import io.giveway.spark.internal.service.Counters;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.hudi.client.TableWriteStats;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieTable;

/** A write client that does all but commit. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
final class StagingClient extends StreamClient {
  private static final long serialVersionUID = 1L;

  private final transient Consumer<String> started;
  private final transient Consumer<Staged> staged;

  StagingClient(
      HoodieEngineContext context,
      HoodieWriteConfig config,
      Counters counters,
      Consumer<String> started,
      Consumer<Staged> staged) {
    super(context, config, counters);
    this.started = started;
    this.staged = staged;
  }

  @Override
  public String startCommit(String action, HoodieTableMetaClient metaClient) {
    String instant = super.startCommit(action, metaClient);
    started.accept(instant);
    return instant;
  }

  @Override
  public boolean commitStats(
      String instant,
      TableWriteStats stats,
      Option<Map<String, String>> extra,
      String action,
      Map<String, List<String>> replaced,
      Option<BiConsumer<HoodieTableMetaClient, HoodieCommitMetadata>> beforeCommit,
      boolean skipStreamingWrites,
      Option<HoodieTable> table) {
    try {
      staged.accept(
          new Staged(
              instant,
              action,
              getOperationType(),
              Objects.requireNonNullElse(config.getSchema(), ""),
              extra.orElse(Map.of()),
              replaced,
              stats.getDataTableWriteStats(),
              lastCompletedTxnAndMetadata
                  .toJavaOptional()
                  .map(last -> last.getLeft().requestedTime()),
              pendingInflightAndRequestedInstants));
      return true;
    } finally {
      releaseResources(instant);
    }
  }
}
