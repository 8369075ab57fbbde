package io.giveway.clustering.internal.direct;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import scala.Tuple2;
import scala.collection.JavaConverters;

/** Brings a batch's records to the driver, if they are few. */
final class SmallBatch {
  /** A partition's serialized size, counted up to the limit; and its bytes, if they were wanted. */
  private record Part(long size, ByteBuffer bytes) {
    boolean isWhole() {
      return bytes.capacity() == size;
    }
  }

  private SmallBatch() {}

  /** Empty if the records take more bytes than the limit. The caller has persisted them. */
  static <T> Optional<List<T>> collect(JavaRDD<T> records, int limit) {
    // The driver never gets more than the limit, so each partition first has an equal share.
    List<Part> parts = parts(records, limit, limit / Math.max(1, records.getNumPartitions()));
    if (parts.stream().mapToLong(Part::size).sum() > limit) {
      return Optional.empty();
    }
    if (parts.stream().anyMatch(part -> !part.isWhole())) {
      parts = parts(records, limit, limit);
    }
    List<T> all = new ArrayList<>();
    for (Part part : parts) {
      if (!part.isWhole() || part.size() > limit) {
        return Optional.empty(); // A lost partition was computed again, and came out larger.
      }
      read(part, all);
    }
    return Optional.of(all);
  }

  private static <T> List<Part> parts(JavaRDD<T> records, int limit, int share) {
    return records
        .mapPartitions(
            rows -> {
              ByteArrayOutputStream bytes = new ByteArrayOutputStream();
              try (SerializationStream out = serializer().serializeStream(bytes)) {
                while (rows.hasNext() && bytes.size() <= limit) {
                  out.writeObject(rows.next(), scala.reflect.ClassTag$.MODULE$.Any());
                }
              }
              return List.of(
                      new Tuple2<>(
                          bytes.size(), bytes.size() > share ? new byte[0] : bytes.toByteArray()))
                  .iterator();
            })
        .collect()
        .stream()
        .map(part -> new Part(part._1(), ByteBuffer.wrap(part._2())))
        .toList();
  }

  @SuppressWarnings("unchecked") // They were written as T.
  private static <T> void read(Part part, List<T> into) {
    JavaConverters.asJavaIterator(
            serializer()
                .deserializeStream(new ByteArrayInputStream(part.bytes().array()))
                .asIterator())
        .forEachRemaining(record -> into.add((T) record));
  }

  private static SerializerInstance serializer() {
    return SparkEnv.get().serializer().newInstance();
  }
}
