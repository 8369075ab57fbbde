package io.giveway.utilities.internal.rows;

import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.AvroConversionUtils;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Turns the Avro records of one schema into items. One thread uses it. */
public final class AvroRecords {
  private final StructType type;
  private final scala.Function1<GenericRecord, scala.Option<InternalRow>> toRow;

  public AvroRecords(Schema schema) {
    this.type = AvroSchemas.type(schema);
    this.toRow =
        AvroConversionUtils.createAvroToInternalRowConverter(
            HoodieSchema.fromAvroSchema(schema), type);
  }

  public Item item(String origin, GenericRecord record) {
    return Item.typed(origin, Trees.of(toRow.apply(record).get(), type), type);
  }
}
