package io.giveway.table.internal.table;

import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.model.HoodieRecordPayload;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.common.util.collection.Triple;
import org.apache.hudi.config.HoodieWriteConfig;

/** Tells whether a merge may change a row in place, without giving it a new sequence number. */
public final class Mergers {
  private Mergers() {}

  /** Whether the table or the options name a payload or a merger that no merge mode stands for. */
  public static boolean areCustom(HoodieTableConfig table, HoodieWriteConfig options) {
    return areCustom(table)
        || HoodieRecordPayload.getWriterPayloadOverride(options.getProps())
            .map(payload -> !payload.startsWith("org.apache.hudi."))
            .orElse(false);
  }

  /** Whether the table itself names a custom payload or merger. Readers have no write options. */
  public static boolean areCustom(HoodieTableConfig table) {
    return settings(table).getLeft() == RecordMergeMode.CUSTOM;
  }

  /** Whether the table names a record merger class, rather than a merge mode or a payload. */
  public static boolean hasOwnMerger(HoodieTableConfig table) {
    Pair<RecordMergeMode, String> settings = settings(table);
    return settings.getLeft() == RecordMergeMode.CUSTOM
        && !HoodieRecordMerger.PAYLOAD_BASED_MERGE_STRATEGY_UUID.equals(settings.getRight());
  }

  /** Returns the merge mode and strategy id. Before version 8, Hudi infers the mode. */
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
