package io.giveway.spark.internal.session;

import java.util.function.Consumer;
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
    return batch
        .sparkSession()
        .internalCreateDataFrame(batch.queryExecution().toRdd(), batch.schema(), false);
  }

  /** Runs work that reads the batch several times. */
  public static void computedOnce(Dataset<Row> batch, Consumer<Dataset<Row>> work) {
    JavaRDD<InternalRow> rows =
        batch
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .map(InternalRow::copy)
            .persist(StorageLevel.MEMORY_AND_DISK());
    try {
      work.accept(batch.sparkSession().internalCreateDataFrame(rows.rdd(), batch.schema(), false));
    } finally {
      rows.unpersist(false);
    }
  }
}
