package io.giveway.table.internal.shim;

import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.hudi.common.function.SerializableFunction;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Processes files in Spark tasks, where a file may have an unsupported layout. */
public final class LayoutTasks {
  private record Outcome(List<? extends Serializable> values, @Nullable String unsupported)
      implements Serializable {}

  private LayoutTasks() {}

  /**
   * Returns the results of all items, in order. An unsupported layout is expected, and so fails no
   * task: Spark would log that as an error, and try three times more.
   *
   * @throws UnsupportedLayoutException if the work throws it for any item
   */
  @SuppressWarnings("unchecked") // They were packed as T.
  public static <I, T extends Serializable> List<T> collect(
      JavaRDD<I> items, SerializableFunction<I, List<T>> work) {
    List<T> values = new ArrayList<>();
    for (byte[] packed : items.map(item -> TaskValues.pack(attempt(work, item))).collect()) {
      Outcome outcome = TaskValues.unpack(packed, Outcome.class);
      if (outcome.unsupported() != null) {
        throw new UnsupportedLayoutException(outcome.unsupported());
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
