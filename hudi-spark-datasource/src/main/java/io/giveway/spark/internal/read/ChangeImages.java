package io.giveway.spark.internal.read;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.table.internal.adapter.scan.HudiScans;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.common.table.cdc.HoodieCDCUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Function1;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/**
 * Repairs the decimals in the before and after images of a CDC query. Stock Hudi writes a decimal's
 * raw bytes there, or loses its value.
 */
final class ChangeImages extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final Function1<PartitionedFile, Iterator<InternalRow>> hudi;
  private final StructType table;
  private final StructType output;

  ChangeImages(
      Function1<PartitionedFile, Iterator<InternalRow>> hudi, StructType table, StructType output) {
    this.hudi = hudi;
    this.table = table;
    this.output = output;
  }

  @Override
  public Iterator<InternalRow> apply(PartitionedFile file) {
    Iterator<InternalRow> changes = hudi.apply(file);
    HudiScans.writeDecimalsAsNumbers(changes);
    UnsafeProjection pack = UnsafeProjection.create(output);
    return changes.map(change -> pack.apply(corrected(change)));
  }

  /** Repairs one row of the change feed, all of whose columns are strings. */
  private InternalRow corrected(InternalRow change) {
    InternalRow result = new GenericInternalRow(output.size());
    for (int i = 0; i < output.size(); i++) {
      UTF8String text = change.isNullAt(i) ? null : change.getUTF8String(i);
      String name = output.apply(i).name();
      boolean image =
          name.equals(HoodieCDCUtils.CDC_BEFORE_IMAGE)
              || name.equals(HoodieCDCUtils.CDC_AFTER_IMAGE);
      result.update(i, image && text != null ? corrected(text.getBytes()) : text);
    }
    return result;
  }

  private UTF8String corrected(byte[] image) {
    return UTF8String.fromBytes(
        Uncheck.get(() -> JSON.writeValueAsBytes(corrected(JSON.readTree(image), table))));
  }

  private static JsonNode corrected(JsonNode value, DataType type) {
    if (type instanceof DecimalType decimal && value instanceof ArrayNode bytes) {
      byte[] unscaled = Uncheck.get(() -> JSON.treeToValue(bytes, byte[].class));
      return DecimalNode.valueOf(new BigDecimal(new BigInteger(unscaled), decimal.scale()));
    } else if (type instanceof ArrayType list && value instanceof ArrayNode elements) {
      for (int i = 0; i < elements.size(); i++) {
        elements.set(i, corrected(elements.get(i), list.elementType()));
      }
    } else if (type instanceof MapType map && value instanceof ObjectNode entries) {
      entries
          .properties()
          .forEach(entry -> entry.setValue(corrected(entry.getValue(), map.valueType())));
    } else if (type instanceof StructType struct && value instanceof ObjectNode fields) {
      Arrays.stream(struct.fields())
          .filter(field -> fields.has(field.name()))
          .forEach(
              field ->
                  fields.set(field.name(), corrected(fields.get(field.name()), field.dataType())));
    }
    return value;
  }
}
