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
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.index.SparkHoodieIndexFactory;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.PairFunction;
import scala.Tuple2;

/** Adds {@link Deletes} to a batch's records. A key that the batch writes is not deleted. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public final class Tombstones {
  private final JavaRDD<HoodieKey> keys;
  private final Optional<JavaRDD<HoodieKey>> except;
  private final boolean global;
  private final HoodieRecord.HoodieRecordType type;

  Tombstones(
      JavaRDD<HoodieKey> keys, Optional<JavaRDD<HoodieKey>> except, HoodieWriteConfig config) {
    this.keys = keys;
    this.except = except;
    this.global = SparkHoodieIndexFactory.isGlobalIndex(config);
    this.type = config.getRecordMerger().getRecordType();
  }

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

  /** The same on the driver, without a shuffle. Empty if the keys take more than so many bytes. */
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
