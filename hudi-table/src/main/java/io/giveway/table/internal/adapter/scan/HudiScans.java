package io.giveway.table.internal.adapter.scan;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.giveway.table.internal.adapter.HudiRelease;
import io.giveway.table.internal.shim.ScalaCollections;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.SparkBaseIndexSupport;
import org.apache.spark.sql.types.Decimal;
import scala.Tuple2;
import scala.collection.JavaConverters;

/** The private parts of Hudi's file index and of its reader of changes. */
public final class HudiScans {
  private static final String DIFFERS = "This Hudi's reader differs from that of 1.2.0";

  /** Hudi's writers of rows as JSON, by schema. Each learns to write a decimal as it is added. */
  private static final class JsonWriters extends HashMap<Object, Object> {
    private static final long serialVersionUID = 1L;

    /** Scala 2.12 adds by this method, and 2.13 by the next. */
    @Override
    public Object put(Object schema, Object value) {
      return super.put(schema, taught(value));
    }

    @Override
    public Object computeIfAbsent(Object schema, Function<? super Object, ?> make) {
      return super.computeIfAbsent(schema, make.andThen(JsonWriters::taught));
    }

    private static Object taught(Object value) {
      // Hudi 1.2.1 keeps a projection beside each.
      Object writer = value instanceof Tuple2<?, ?> pair ? pair._2() : value;
      ((ObjectMapper) call(writer, "mapper"))
          .registerModule(new SimpleModule().addSerializer(Decimal.class, new DecimalAsNumber()));
      return value;
    }
  }

  private static final class DecimalAsNumber extends JsonSerializer<Decimal> {
    @Override
    public void serialize(Decimal value, JsonGenerator out, SerializerProvider unused)
        throws IOException {
      out.writeNumber(value.toJavaBigDecimal());
    }
  }

  private HudiScans() {}

  /** Tells Hudi's optimizer rule that it has nothing left to do for this index. */
  public static void markPruned(HoodieFileIndex index) {
    index.hasPushedDownPartitionPredicates_$eq(true);
  }

  /** The indexes by which Hudi would skip files. */
  @SuppressWarnings("unchecked") // The method's declared type.
  public static List<SparkBaseIndexSupport> indexes(HoodieFileIndex index) {
    return ScalaCollections.list(
        (scala.collection.Seq<SparkBaseIndexSupport>) call(index, "indicesSupport"));
  }

  /** For a reader of changes that has not returned a row yet. */
  public static void writeDecimalsAsNumbers(Object changes) {
    try {
      FieldUtils.writeField(
          changes,
          HudiRelease.current().jsonWritersField(),
          JavaConverters.mapAsScalaMap(new JsonWriters()),
          true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IllegalStateException(DIFFERS, e);
    }
  }

  private static Object call(Object owner, String method) {
    try {
      return MethodUtils.invokeMethod(owner, true, method);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(DIFFERS, e);
    }
  }
}
