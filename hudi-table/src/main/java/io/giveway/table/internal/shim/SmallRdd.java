package io.giveway.table.internal.shim;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import scala.Tuple2;
import scala.collection.JavaConverters;

/** Brings a batch's records to the driver if they are few, and from there to tasks. */
public final class SmallRdd {

  private SmallRdd() {}

  /** Empty if the records take more bytes than the limit. The caller has persisted them. */
  public static <T> Optional<List<T>> collect(JavaRDD<T> records, int limit) {
    // The driver never gets more than the limit, so each partition first has an equal share.
    List<Tuple2<Integer, byte[]>> parts =
        parts(records, limit, limit / Math.max(1, records.getNumPartitions()));
    if (parts.stream().mapToLong(Tuple2::_1).sum() > limit) {
      return Optional.empty();
    }
    if (parts.stream().anyMatch(part -> part._2().length < part._1())) {
      parts = parts(records, limit, limit);
    }
    if (parts.stream().anyMatch(part -> part._1() > limit)) {
      return Optional.empty(); // A lost partition was computed again, and came out larger.
    }
    List<T> all = new ArrayList<>();
    parts.forEach(part -> read(part._2(), all));
    return Optional.of(all);
  }

  /**
   * An RDD with a partition for each share. A share is broadcast, since the scheduler would send it
   * within its task, and warn of the size. It goes as bytes, since a task may change its records.
   */
  public static <T> JavaRDD<T> of(JavaSparkContext spark, List<? extends List<T>> shares) {
    List<Broadcast<byte[]>> sent = new ArrayList<>();
    shares.forEach(share -> sent.add(spark.broadcast(write(share.iterator(), Integer.MAX_VALUE))));
    return spark
        .parallelize(IntStream.range(0, sent.size()).boxed().toList(), sent.size())
        .flatMap(
            share -> {
              List<T> records = new ArrayList<>();
              read(sent.get(share).value(), records);
              return records.iterator();
            });
  }

  /**
   * Each partition's serialized size, counted up to the limit, and its bytes if within its share.
   */
  private static <T> List<Tuple2<Integer, byte[]>> parts(JavaRDD<T> records, int limit, int share) {
    return records
        .mapPartitions(
            rows -> {
              byte[] bytes = write(rows, limit);
              return List.of(new Tuple2<>(bytes.length, bytes.length > share ? new byte[0] : bytes))
                  .iterator();
            })
        .collect();
  }

  /** Ends soon after the limit is passed. */
  private static byte[] write(Iterator<?> rows, int limit) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (SerializationStream out = serializer().serializeStream(bytes)) {
      while (rows.hasNext() && bytes.size() <= limit) {
        out.writeObject(rows.next(), scala.reflect.ClassTag$.MODULE$.Any());
      }
    }
    return bytes.toByteArray();
  }

  @SuppressWarnings("unchecked") // They were written as T.
  private static <T> void read(byte[] part, List<T> into) {
    JavaConverters.asJavaIterator(
            serializer().deserializeStream(new ByteArrayInputStream(part)).asIterator())
        .forEachRemaining(record -> into.add((T) record));
  }

  private static SerializerInstance serializer() {
    return SparkEnv.get().serializer().newInstance();
  }
}
