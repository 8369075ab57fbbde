package io.giveway.table.internal.adapter.merge;

import com.google.common.collect.Maps;
import io.giveway.table.internal.files.Calendar;
import io.giveway.table.internal.util.AvroLeaves;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.IntUnaryOperator;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.CloseableMappingIterator;
import org.apache.hudi.io.storage.hadoop.HoodieAvroParquetReader;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.util.Lazy;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.HoodieSchemaRepair;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;

/**
 * Reads a base file as Avro records, converting values where needed. Stock Hudi copies the raw
 * numbers, which is wrong for old dates in another calendar, and for a decimal whose scale has
 * changed while its byte size has not.
 */
final class StoredValues extends HoodieAvroParquetReader {
  /** Larger than any decimal. Hudi does rescale when it converts between two byte sizes. */
  private static final int DECIMAL_BYTES = 17;

  private final HoodieAvroParquetReader hudi;
  private final Lazy<ParquetMetadata> footer;
  private final Calendar wanted;

  StoredValues(HoodieStorage storage, StoragePath path) {
    super(storage, path);
    hudi = new HoodieAvroParquetReader(storage, path);
    footer = Lazy.lazily(() -> ParquetUtils.readMetadata(storage, path));
    wanted = Calendar.ofRecords(storage.getConf().unwrapAs(Configuration.class));
  }

  /** Returns the schema with widened decimals, for a caller that converts records itself. */
  @Override
  public HoodieSchema getSchema() {
    return HoodieSchema.fromAvroSchema(withDecimals(hudi.getSchema(), size -> DECIMAL_BYTES));
  }

  @Override
  protected ClosableIterator<IndexedRecord> getIndexedRecordIterator(HoodieSchema schema)
      throws IOException {
    return getIndexedRecordIterator(schema, schema, Map.of());
  }

  @Override
  public ClosableIterator<IndexedRecord> getIndexedRecordIterator(
      HoodieSchema all, HoodieSchema requested) throws IOException {
    return getIndexedRecordIterator(all, requested, Map.of());
  }

  @Override
  public ClosableIterator<IndexedRecord> getIndexedRecordIterator(
      HoodieSchema all, HoodieSchema requested, Map<String, String> renamed) throws IOException {
    Schema target = requested.toAvroSchema();
    HoodieSchema file = HoodieSchemaRepair.repairLogicalTypes(hudi.getSchema(), requested);
    HoodieSchema stored = HoodieSchema.fromAvroSchema(withDecimals(file, size -> size));
    Schema wide = withDecimals(file, size -> DECIMAL_BYTES);
    boolean rescales =
        !wide.equals(stored.toAvroSchema())
            && (requested.equals(getSchema())
                || HoodieAvroUtils.recordNeedsRewriteForExtendedAvroTypePromotion(
                    file.toAvroSchema(), target));
    boolean rebases = !wanted.suits(footer.get()) && !Calendar.UNSTATED.suits(footer.get());
    if (rescales || rebases) { // guard: stored-values
      return new CloseableMappingIterator<>(
          hudi.getIndexedRecordIterator(stored, stored),
          record -> {
            Object row = rebases ? rebased(record, record.getSchema()) : record;
            return HoodieAvroUtils.rewriteRecordWithNewSchema(
                HoodieAvroUtils.rewriteRecordWithNewSchema((IndexedRecord) row, wide),
                target,
                renamed);
          });
    }
    return hudi.getIndexedRecordIterator(all, requested, renamed);
  }

  @Override
  public ClosableIterator<String> getRecordKeyIterator() throws IOException {
    return hudi.getRecordKeyIterator();
  }

  @Override
  public void close() {
    hudi.close();
  }

  /** Resizes each decimal and names it uniquely. Hudi's names come from fields and can clash. */
  private static Schema withDecimals(HoodieSchema schema, IntUnaryOperator size) {
    return AvroLeaves.mapLeaves(
        schema.toAvroSchema(),
        (path, leaf) ->
            leaf.getType() == Schema.Type.FIXED
                    && leaf.getLogicalType() instanceof LogicalTypes.Decimal decimal
                ? decimal.addToSchema(
                    Schema.createFixed(
                        "decimal", null, "of" + path, size.applyAsInt(leaf.getFixedSize())))
                : leaf);
  }

  /** Converts a value to the calendar of the write. A record is changed in place. */
  private Object rebased(Object value, Schema schema) {
    if (schema.getType() == Schema.Type.UNION) {
      return rebased(value, schema.getTypes().get(GenericData.get().resolveUnion(schema, value)));
    } else if (value instanceof IndexedRecord record) {
      schema
          .getFields()
          .forEach(
              field -> record.put(field.pos(), rebased(record.get(field.pos()), field.schema())));
    } else if (value instanceof List<?> list) {
      return list.stream().map(element -> rebased(element, schema.getElementType())).toList();
    } else if (value instanceof Map<?, ?> map) {
      return Maps.transformValues(map, entry -> rebased(entry, schema.getValueType()));
    } else if (value instanceof Integer days
        && schema.getLogicalType() instanceof LogicalTypes.Date) {
      return wanted == Calendar.LEGACY
          ? RebaseDateTime.rebaseGregorianToJulianDays(days)
          : RebaseDateTime.rebaseJulianToGregorianDays(days);
    } else if (value instanceof Long micros
        && schema.getLogicalType() instanceof LogicalTypes.TimestampMicros) {
      return rebased(micros);
    } else if (value instanceof Long millis
        && schema.getLogicalType() instanceof LogicalTypes.TimestampMillis) {
      return rebased(millis * 1000) / 1000;
    }
    return value;
  }

  private long rebased(long micros) {
    String zone =
        footer
            .get()
            .getFileMetaData()
            .getKeyValueMetaData()
            .getOrDefault(Calendar.ZONE_KEY, TimeZone.getDefault().getID());
    return wanted == Calendar.LEGACY
        ? RebaseDateTime.rebaseGregorianToJulianMicros(micros)
        : RebaseDateTime.rebaseJulianToGregorianMicros(zone, micros);
  }
}
