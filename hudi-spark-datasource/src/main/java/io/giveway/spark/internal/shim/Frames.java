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

/** Turns a micro-batch into rows that can be used like any others. */
public final class Frames {
  private Frames() {}

  /** The batch as it is planned. Planning it again would lose its state and its metrics. */
  public static Dataset<Row> plain(Dataset<Row> batch) {
    return Catalyst.relabel(batch, batch.schema());
  }

  /** Runs work that reads the batch several times. */
  public static void computedOnce(Dataset<Row> batch, Consumer<Dataset<Row>> work) {
    JavaRDD<InternalRow> rows =
        Catalyst.internalRows(batch).map(InternalRow::copy).persist(StorageLevel.MEMORY_AND_DISK());
    try {
      work.accept(SparkLine.frame(batch.sparkSession(), rows.rdd(), batch.schema()));
    } finally {
      rows.unpersist(false);
    }
  }

  /** The rows without Hudi's meta fields, which Hudi's writer keeps as data in a micro-batch. */
  public static Dataset<Row> withoutMetaFields(Dataset<Row> rows) {
    String[] meta =
        Stream.of(rows.columns())
            .filter(HoodieRecord.HOODIE_META_COLUMNS_WITH_OPERATION::contains)
            .toArray(String[]::new);
    return meta.length == 0 ? rows : plain(rows).drop(meta);
  }
}
