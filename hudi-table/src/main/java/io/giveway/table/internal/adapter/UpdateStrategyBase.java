package io.giveway.table.internal.adapter;

import java.util.List;
import java.util.Set;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.cluster.strategy.UpdateStrategy;

/** Hudi's hook for a write that finds a pending plan. Hudi calls it after the index lookup. */
@SuppressWarnings("rawtypes") // Hudi's signature.
public abstract class UpdateStrategyBase<T> extends UpdateStrategy<T, HoodieData<HoodieRecord<T>>> {
  private static final long serialVersionUID = 1L;

  protected UpdateStrategyBase(
      HoodieEngineContext context, HoodieTable table, Set<HoodieFileGroupId> planned) {
    super(context, table, planned);
  }

  protected List<HoodieFileGroupId> getGroupIdsWithUpdate(HoodieData<HoodieRecord<T>> records) {
    return records
        .filter(HoodieRecord::isCurrentLocationKnown)
        .map(
            row ->
                new HoodieFileGroupId(row.getPartitionPath(), row.getCurrentLocation().getFileId()))
        .distinct()
        .collectAsList();
  }
}
