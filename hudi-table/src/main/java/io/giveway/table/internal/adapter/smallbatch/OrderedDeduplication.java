package io.giveway.table.internal.adapter.smallbatch;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.read.BufferedRecordMerger;
import org.apache.hudi.common.table.read.DeleteContext;
import org.apache.hudi.index.HoodieIndex;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.commit.BaseWriteHelper;

/**
 * Merges the records of each key with Hudi's merger, one after the other as they come in the batch.
 * Hudi's own lists are parallel streams, which merge parts of the list first and share the merger
 * between threads. A partial update across a delete then brings the deleted value back.
 */
final class OrderedDeduplication
    extends BaseWriteHelper<Object, List<HoodieRecord<Object>>, Object, Object, Object> {
  OrderedDeduplication() {
    super(records -> 1);
  }

  @Override
  public List<HoodieRecord<Object>> deduplicateRecords(
      List<HoodieRecord<Object>> records,
      HoodieIndex<?, ?> index,
      int parallelism,
      String schemaText,
      TypedProperties options,
      BufferedRecordMerger<Object> merger,
      HoodieReaderContext<Object> reader,
      String[] orderingFields) {
    HoodieSchema schema = HoodieSchema.parse(schemaText);
    DeleteContext deletes = DeleteContext.fromRecordSchema(options, schema);
    Map<Object, HoodieRecord<Object>> merged = new LinkedHashMap<>();
    for (HoodieRecord<Object> record : records) {
      merged.merge(
          index.isGlobal() ? record.getRecordKey() : record.getKey(),
          record,
          (earlier, later) ->
              reduceRecords(
                  options,
                  merger,
                  orderingFields,
                  earlier,
                  later,
                  schema,
                  reader.getRecordContext(),
                  deletes));
    }
    return new ArrayList<>(merged.values());
  }

  @Override
  protected List<HoodieRecord<Object>> tag(
      List<HoodieRecord<Object>> records,
      HoodieEngineContext context,
      HoodieTable<Object, List<HoodieRecord<Object>>, Object, Object> table) {
    throw new UnsupportedOperationException("KeyLookup finds the locations");
  }
}
