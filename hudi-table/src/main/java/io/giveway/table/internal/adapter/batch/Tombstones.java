package io.giveway.table.internal.adapter.batch;

import io.giveway.table.internal.shim.SmallRdd;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.EmptyHoodieRecordPayload;
import org.apache.hudi.common.model.HoodieAvroRecord;
import org.apache.hudi.common.model.HoodieEmptyRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.PairFunction;
import scala.Tuple2;

/** Adds {@link Deletes} to a batch's records. A key that the batch writes is not deleted. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public record Tombstones(
    JavaRDD<HoodieKey> keys,
    Optional<JavaRDD<HoodieKey>> except,
    boolean global,
    HoodieRecord.HoodieRecordType type) {
  public JavaRDD<HoodieRecord<Object>> addTo(JavaRDD<HoodieRecord<Object>> written) {
    boolean isGlobal = global;
    HoodieRecord.HoodieRecordType recordType = type;
    PairFunction<HoodieKey, String, HoodieKey> byIdentity =
        key -> new Tuple2<>(identity(key, isGlobal), key);
    JavaRDD<HoodieKey> own = written.map(HoodieRecord::getKey);
    JavaRDD<HoodieKey> kept = except.map(own::union).orElse(own);
    return written.union(
        keys.mapToPair(byIdentity)
            .cogroup(
                kept.mapToPair(byIdentity),
                Math.max(1, Math.max(keys.getNumPartitions(), kept.getNumPartitions())))
            .values()
            .filter(ofKey -> !ofKey._2().iterator().hasNext())
            .map(ofKey -> tombstone(ofKey._1().iterator().next(), recordType)));
  }

  /**
   * Adds the deletes on the driver, without a shuffle. Returns empty if the keys take more than
   * {@code bytes}, or if there are {@code except} keys.
   */
  public Optional<List<HoodieRecord<Object>>> addTo(List<HoodieRecord<Object>> written, int bytes) {
    return except.isPresent()
        ? Optional.empty()
        : SmallRdd.collect(keys, bytes)
            .map(
                gone -> {
                  Set<String> taken =
                      written.stream()
                          .map(record -> identity(record.getKey(), global))
                          .collect(Collectors.toSet());
                  List<HoodieRecord<Object>> all = new ArrayList<>(written);
                  gone.stream()
                      .filter(key -> taken.add(identity(key, global)))
                      .forEach(key -> all.add(tombstone(key, type)));
                  return all;
                });
  }

  private static String identity(HoodieKey key, boolean global) {
    return (global ? "" : key.getPartitionPath()) + "\n" + key.getRecordKey();
  }

  private static HoodieRecord<Object> tombstone(HoodieKey key, HoodieRecord.HoodieRecordType type) {
    return type == HoodieRecord.HoodieRecordType.AVRO
        ? new HoodieAvroRecord(key, new EmptyHoodieRecordPayload())
        : new HoodieEmptyRecord<>(key, type);
  }
}
