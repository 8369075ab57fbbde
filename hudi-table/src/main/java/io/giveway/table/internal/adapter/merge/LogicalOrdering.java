package io.giveway.table.internal.adapter.merge;

import java.util.List;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.AvroRecordContext;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.util.ConfigUtils;
import org.apache.hudi.common.util.OrderingValues;
import org.apache.hudi.config.HoodieWriteConfig;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stored row's ordering value as the Java type that the batch's rows use. Stock Hudi
 * compares a decimal's raw bytes, or a date's day number, with the batch's object, and fails.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
final class LogicalOrdering extends AvroRecordContext {
  private static final long serialVersionUID = 1L;

  private final boolean timestampsAsObjects;

  LogicalOrdering(HoodieTableConfig table, HoodieWriteConfig config) {
    super(table, ConfigUtils.getPayloadClass(config.getProps()));
    timestampsAsObjects = config.isConsistentLogicalTimestampEnabled();
  }

  @Override
  public Comparable getOrderingValue(IndexedRecord row, HoodieSchema schema, List<String> fields) {
    return fields.isEmpty()
        ? OrderingValues.getDefault()
        : OrderingValues.create(fields, field -> value(row, field));
  }

  @Override
  public Comparable getOrderingValue(
      IndexedRecord row, HoodieSchema schema, String @Nullable [] fields) {
    return getOrderingValue(row, schema, fields == null ? List.of() : List.of(fields));
  }

  private Comparable value(IndexedRecord row, String field) {
    Object value =
        HoodieAvroUtils.getNestedFieldVal((GenericRecord) row, field, true, timestampsAsObjects);
    return value == null ? OrderingValues.getDefault() : (Comparable) value;
  }
}
