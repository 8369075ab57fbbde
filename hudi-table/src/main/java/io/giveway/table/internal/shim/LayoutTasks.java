package io.giveway.table.internal.shim;

import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.hudi.common.function.SerializableFunction;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Works on files in Spark's tasks, where one of them may have a layout that is not supported. */
public final class LayoutTasks {
  private record Outcome(List<? extends Serializable> values, @Nullable String obstacle)
      implements Serializable {}

  private LayoutTasks() {}

  /**
   * The values of all items, in their order. An unsupported layout is expected, and so fails no
   * task: Spark would log that as an error, and try three times more.
   *
   * @throws UnsupportedLayoutException if the work has, for any item
   */
  @SuppressWarnings("unchecked") // They were packed as T.
  public static <I, T extends Serializable> List<T> collect(
      JavaRDD<I> items, SerializableFunction<I, List<T>> work) {
    List<T> values = new ArrayList<>();
    for (byte[] packed : items.map(item -> TaskValues.pack(attempt(work, item))).collect()) {
      Outcome outcome = TaskValues.unpack(packed, Outcome.class);
      if (outcome.obstacle() != null) {
        throw new UnsupportedLayoutException(outcome.obstacle());
      }
      values.addAll((List<T>) outcome.values());
    }
    return values;
  }

  private static <I, T extends Serializable> Outcome attempt(
      SerializableFunction<I, List<T>> work, I item) throws Exception {
    try {
      return new Outcome(new ArrayList<>(work.apply(item)), null);
    } catch (UnsupportedLayoutException e) {
      return new Outcome(List.of(), e.reason());
    }
  }
}
