package io.giveway.spark.internal.write;

import io.giveway.spark.internal.service.Counters;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.client.HoodieWriteResult;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieAvroRecord;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.ConfigUtils;
import org.apache.hudi.common.util.HoodieRecordUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.BulkInsertPartitioner;
import org.apache.spark.api.java.JavaRDD;

/** A client whose records were made with another schema than its own: see {@link AvroTypes}. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
final class RetypingClient extends StreamClient {
  private static final long serialVersionUID = 1L;

  private final String made;

  RetypingClient(
      HoodieEngineContext context, HoodieWriteConfig config, Counters counters, String made) {
    super(context, config, counters);
    this.made = made;
  }

  @Override
  public JavaRDD<WriteStatus> upsert(JavaRDD<HoodieRecord<Object>> records, String instant) {
    return super.upsert(retype(records, made, config), instant);
  }

  @Override
  public JavaRDD<WriteStatus> insert(JavaRDD<HoodieRecord<Object>> records, String instant) {
    return super.insert(retype(records, made, config), instant);
  }

  @Override
  public JavaRDD<WriteStatus> bulkInsert(
      JavaRDD<HoodieRecord<Object>> records,
      String instant,
      Option<BulkInsertPartitioner> partitioner) {
    return super.bulkInsert(retype(records, made, config), instant, partitioner);
  }

  @Override
  public HoodieWriteResult insertOverwrite(JavaRDD<HoodieRecord<Object>> records, String instant) {
    return super.insertOverwrite(retype(records, made, config), instant);
  }

  @Override
  public HoodieWriteResult insertOverwriteTable(
      JavaRDD<HoodieRecord<Object>> records, String instant) {
    return super.insertOverwriteTable(retype(records, made, config), instant);
  }

  private static JavaRDD<HoodieRecord<Object>> retype(
      JavaRDD<HoodieRecord<Object>> records, String made, HoodieWriteConfig config) {
    return records.mapPartitions(
        part -> {
          HoodieSchema from = HoodieSchema.parse(made);
          HoodieSchema to = HoodieSchema.parse(config.getSchema());
          String[] fields = ConfigUtils.getOrderingFields(config.getProps());
          return IteratorUtils.transformedIterator(
              part, record -> retype(record, from, to, config, fields));
        });
  }

  private static HoodieRecord<Object> retype(
      HoodieRecord<Object> record,
      HoodieSchema from,
      HoodieSchema to,
      HoodieWriteConfig config,
      String[] orderingFields) {
    Comparable<?> ordering = record.getOrderingValue(from, config.getProps(), orderingFields);
    Option<HoodieAvroIndexedRecord> data;
    try {
      data = record.toIndexedRecord(from, config.getProps());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (data.isEmpty()) {
      return HoodieRecordUtils.generateEmptyAvroRecord(
          record.getKey(), ordering, config.getPayloadClass(), record.getOperation());
    }
    GenericRecord row =
        HoodieAvroUtils.rewriteRecordWithNewSchema(data.get().getData(), to.toAvroSchema());
    return HoodieRecordUtils.createHoodieRecord(
        row,
        ordering,
        record.getKey(),
        config.getPayloadClass(),
        record instanceof HoodieAvroRecord,
        null);
  }
}
