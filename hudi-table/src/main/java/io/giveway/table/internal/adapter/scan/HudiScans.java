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
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.SparkBaseIndexSupport;
import org.apache.spark.sql.types.Decimal;
import scala.Tuple2;
import scala.collection.JavaConverters;

/** Accesses private members of Hudi's file index and of its CDC reader. */
public final class HudiScans {
  /** Hudi's JSON row writers by schema. Adds a decimal serializer to each writer put into it. */
  private static final class JsonWriters extends HashMap<Object, Object> {
    private static final long serialVersionUID = 1L;

    /** Scala 2.12 adds entries with this method, and 2.13 with {@link #computeIfAbsent}. */
    @Override
    public Object put(Object schema, Object value) {
      return super.put(schema, withDecimalSupport(value));
    }

    @Override
    public Object computeIfAbsent(Object schema, Function<? super Object, ?> make) {
      return super.computeIfAbsent(schema, make.andThen(JsonWriters::withDecimalSupport));
    }

    private static Object withDecimalSupport(Object value) {
      // Hudi 1.2.1 stores each writer in a pair with a projection.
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

  /** Returns the indexes that Hudi would use to skip files. */
  @SuppressWarnings("unchecked") // The method's declared type.
  public static List<SparkBaseIndexSupport> indexes(HoodieFileIndex index) {
    return ScalaCollections.list(
        (scala.collection.Seq<SparkBaseIndexSupport>) call(index, "indicesSupport"));
  }

  /** Makes a CDC reader write decimals as JSON numbers. Call it before the first row is read. */
  public static void writeDecimalsAsNumbers(Object changes) {
    IncrementalScans.set(
        changes,
        HudiRelease.current().jsonWritersField(),
        JavaConverters.mapAsScalaMap(new JsonWriters()));
  }

  private static Object call(Object owner, String method) {
    try {
      return MethodUtils.invokeMethod(owner, true, method);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Unsupported Hudi build: cannot call " + method, e);
    }
  }
}
