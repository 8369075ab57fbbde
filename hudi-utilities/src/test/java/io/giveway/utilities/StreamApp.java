package io.giveway.utilities;

import io.giveway.testing.TestTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A user's application, which knows Giveway only by its options. It streams the files in {@code
 * input} into a table. Arguments: its folder, the table, and options as {@code key=value}.
 */
public final class StreamApp {
  private StreamApp() {}

  public static void main(String[] args) throws IOException, StreamingQueryException {
    run(args, Trigger.AvailableNow());
  }

  static SparkConf conf() {
    return new SparkConf()
        .setIfMissing("spark.master", "local[2]")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.ui.enabled", "false")
        .set("spark.default.parallelism", "2")
        .set("spark.sql.shuffle.partitions", "2")
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
  }

  static void run(String[] args, Trigger trigger) throws IOException, StreamingQueryException {
    String folder = args[0].contains("://") ? args[0] : "file:" + args[0];
    try (SparkSession spark = SparkSession.builder().config(conf()).getOrCreate()) {
      DataStreamWriter<Row> writer =
          spark
              .readStream()
              .schema(TestTable.SCHEMA)
              .option("maxFilesPerTrigger", 1)
              .json(folder + "/input")
              .writeStream()
              .format(List.of(args).contains("sink=giveway-files") ? "giveway-files" : "hudi")
              .trigger(trigger)
              .option("checkpointLocation", folder + "/checkpoint");
      Arrays.stream(args)
          .skip(2)
          .map(option -> option.split("=", 2))
          .forEach(option -> writer.option(option[0], option[1]));
      writer.start(args[1]).awaitTermination();
    }
  }
}
