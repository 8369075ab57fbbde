package io.giveway.utilities.internal.shim;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.AvroConversionUtils;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.ObjectSizeCalculator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** The few calls that the jobs make into Hudi's internals. */
public final class HudiInternals {
  private HudiInternals() {}

  public static StructType structType(Schema record) {
    return HoodieSchemaConversionUtils.convertHoodieSchemaToStructType(
        HoodieSchema.fromAvroSchema(record));
  }

  /** Returns a converter that is not thread-safe. */
  public static Function<GenericRecord, TypedRow> avroToRow(Schema record, StructType type) {
    scala.Function1<GenericRecord, scala.Option<InternalRow>> toRow =
        AvroConversionUtils.createAvroToInternalRowConverter(
            HoodieSchema.fromAvroSchema(record), type);
    return avro -> new TypedRow(toRow.apply(avro).get(), type);
  }

  /** Keeps the harmless warning that Hudi's size estimator prints on first use off stdout. */
  public static void loadSizeEstimatorQuietly() {
    PrintStream out = System.out;
    System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8));
    try {
      System.setProperty("jol.skipHotspotSAAttach", "true");
      ObjectSizeCalculator.getObjectSize("");
    } finally {
      System.setOut(out);
    }
  }
}
