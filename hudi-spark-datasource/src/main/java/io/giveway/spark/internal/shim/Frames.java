package io.giveway.spark.internal.shim;

import io.giveway.table.internal.shim.SparkLine;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.storage.StorageLevel;

/** Turns a micro-batch into a Dataset that can be used like any other. */
public final class Frames {
  private Frames() {}

  /** Wraps the batch's existing plan. Planning it again would lose its state and its metrics. */
  public static Dataset<Row> plain(Dataset<Row> batch) {
    return Catalyst.relabel(batch, batch.schema());
  }

  /** Caches the batch for work that reads it several times. */
  public static void computedOnce(Dataset<Row> batch, Consumer<Dataset<Row>> work) {
    JavaRDD<InternalRow> rows =
        Catalyst.internalRows(batch).map(InternalRow::copy).persist(StorageLevel.MEMORY_AND_DISK());
    try {
      work.accept(SparkLine.frame(batch.sparkSession(), rows.rdd(), batch.schema()));
    } finally {
      rows.unpersist(false);
    }
  }

  /** Drops Hudi's meta fields, which Hudi's writer would store as data from a micro-batch. */
  public static Dataset<Row> withoutMetaFields(Dataset<Row> rows) {
    String[] meta =
        Stream.of(rows.columns())
            .filter(HoodieRecord.HOODIE_META_COLUMNS_WITH_OPERATION::contains)
            .toArray(String[]::new);
    return meta.length == 0 ? rows : plain(rows).drop(meta);
  }
}
