package io.giveway.table.internal.table;

import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.model.HoodieRecordPayload;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.common.util.collection.Triple;
import org.apache.hudi.config.HoodieWriteConfig;

/**
 * Tells whether a merge may change a row in place. Such a row keeps its sequence number, and looks
 * untouched.
 */
public final class Mergers {
  private Mergers() {}

  /** Whether the table or the options name a payload or a merger that no merge mode stands for. */
  public static boolean areCustom(HoodieTableConfig table, HoodieWriteConfig options) {
    return areCustom(table)
        || HoodieRecordPayload.getWriterPayloadOverride(options.getProps())
            .map(payload -> !payload.startsWith("org.apache.hudi."))
            .orElse(false);
  }

  /** The same for a reader, which has only the table to go by. */
  public static boolean areCustom(HoodieTableConfig table) {
    return settings(table).getLeft() == RecordMergeMode.CUSTOM;
  }

  /** Whether the table names a record merger class, rather than a merge mode or a payload. */
  public static boolean hasOwnMerger(HoodieTableConfig table) {
    Pair<RecordMergeMode, String> settings = settings(table);
    return settings.getLeft() == RecordMergeMode.CUSTOM
        && !HoodieRecordMerger.PAYLOAD_BASED_MERGE_STRATEGY_UUID.equals(settings.getRight());
  }

  /** The merge mode and the strategy's id. Before version 8 Hudi stores no mode, and infers it. */
  private static Pair<RecordMergeMode, String> settings(HoodieTableConfig table) {
    if (table.getTableVersion().greaterThanOrEquals(HoodieTableVersion.EIGHT)) {
      return Pair.of(table.getRecordMergeMode(), table.getRecordMergeStrategyId());
    }
    Triple<RecordMergeMode, String, String> inferred =
        HoodieTableConfig.inferMergingConfigsForPreV9Table(
            table.getRecordMergeMode(),
            table.getPayloadClass(),
            table.getRecordMergeStrategyId(),
            table.getOrderingFieldsStr().orElse(null),
            table.getTableVersion());
    return Pair.of(inferred.getLeft(), inferred.getRight());
  }
}
