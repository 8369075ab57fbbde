package io.giveway.table.internal.shim;

import com.google.common.collect.Lists;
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
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import scala.Tuple2;
import scala.collection.JavaConverters;

/** Brings a batch's records to the driver if they are few, and from there to tasks. */
public final class SmallRdd {

  private SmallRdd() {}

  /** Collects persisted records, or returns empty if they take more bytes than the limit. */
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
    parts.forEach(part -> all.addAll(read(part._2())));
    return Optional.of(all);
  }

  /**
   * Returns an RDD with a partition for each share. Shares are broadcast, to avoid Spark's warning
   * about large tasks. They are sent as bytes, since a task may change its records.
   */
  public static <T> JavaRDD<T> of(JavaSparkContext spark, List<? extends List<T>> shares) {
    List<Broadcast<byte[]>> sent = new ArrayList<>();
    shares.forEach(share -> sent.add(spark.broadcast(write(share.iterator(), Integer.MAX_VALUE))));
    return spark
        .parallelize(IntStream.range(0, sent.size()).boxed().toList(), sent.size())
        .flatMap(share -> SmallRdd.<T>read(sent.get(share).value()).iterator());
  }

  /** Returns each partition's size, counted up to the limit, and its bytes if within its share. */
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

  /** Serializes the rows, and stops soon after it exceeds the limit. */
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
  private static <T> List<T> read(byte[] part) {
    DeserializationStream in = serializer().deserializeStream(new ByteArrayInputStream(part));
    return (List<T>) Lists.newArrayList(JavaConverters.asJavaIterator(in.asIterator()));
  }

  private static SerializerInstance serializer() {
    return SparkEnv.get().serializer().newInstance();
  }
}
