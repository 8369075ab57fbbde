package io.giveway.clustering.hooks;

import io.giveway.clustering.internal.guard.TableWipe;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.clustering.internal.protocol.PlanEviction;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.config.PartitionPatterns;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hudi.client.validator.PreWriteValidator;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;

/** Before a write: checks for a {@link TableWipe}, and evicts the plans of dropped partitions. */
public final class GivewayPreWriteValidator implements PreWriteValidator {
  private static final Set<WriteOperationType> TABLE_SERVICES =
      Set.of(
          WriteOperationType.CLUSTER, WriteOperationType.COMPACT, WriteOperationType.LOG_COMPACT);

  @Override
  public <T> void validate(
      String instant,
      WriteOperationType operation,
      HoodieTableMetaClient metaClient,
      HoodieWriteConfig config,
      HoodieEngineContext context,
      Option<HoodieData<HoodieRecord<T>>> records) {
    if (TABLE_SERVICES.contains(operation)) {
      return;
    }
    WriteAttempt attempt = WriteAttempt.require(config);
    try {
      TableWipe.requireNone(new GuardedTable(context, config), new Timeline(metaClient), instant);
      ProtocolStep.WRITE_STARTED.reach(instant);
      if (operation == WriteOperationType.DELETE_PARTITION) {
        // Hudi throws on any plan that is pending in a dropped partition.
        GuardedTable table = new GuardedTable(context, config);
        new PlanEviction(table).evict(instant, dropped(table.settings()));
        metaClient.reloadActiveTimeline();
      }
    } catch (RuntimeException e) {
      attempt.explain(e); // Hudi replaces a validator's exception with one that has no cause.
      throw e;
    }
  }

  /** Matches all partitions if none is listed: the rows name them, and a validator gets no rows. */
  private static Predicate<String> dropped(Settings settings) {
    return settings
        .text("hoodie.datasource.write.partitions.to.delete")
        .map(list -> PartitionPatterns.matching(Settings.split(list.replace("%2A", "*"))))
        .orElse(partition -> true);
  }
}
