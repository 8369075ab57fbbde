package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.adapter.index.LogKeys;
import io.giveway.table.internal.adapter.index.MergeOnReadIndex;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.shim.LayoutTasks;
import io.giveway.table.internal.shim.OnDriver;
import io.giveway.table.internal.util.Failures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.data.HoodieJavaRDD;
import org.apache.hudi.index.HoodieIndexUtils;
import org.apache.hudi.index.simple.HoodieSimpleIndex;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/**
 * Finds where a small batch's keys live. For the simple index it sends the keys to the files, where
 * Hudi would shuffle all keys of the files. Any other index is asked as usual.
 */
final class KeyLookup {

  /** Assume that the key column is about a quarter of a file. */
  private static final int KEY_SHARE = 4;

  private final HoodieTable<?, ?, ?, ?> table;
  private final JavaSparkContext spark;

  KeyLookup(HoodieTable<?, ?, ?, ?> table) {
    this.table = table;
    this.spark = HoodieSparkEngineContext.getSparkContext(table.getContext());
  }

  /** A key that is in several places gives a record for each, as in Hudi. */
  <T> List<HoodieRecord<T>> tag(List<HoodieRecord<T>> records) {
    if (MergeOnReadIndex.unwrap(table.getIndex()).getClass() != HoodieSimpleIndex.class
        || !table.getConfig().populateMetaFields()) {
      return askIndex(records);
    }
    Map<String, Set<String>> keys = new HashMap<>();
    records.forEach(
        record ->
            keys.computeIfAbsent(record.getPartitionPath(), path -> new HashSet<>())
                .add(record.getRecordKey()));
    table.getHoodieView().loadPartitions(List.copyOf(keys.keySet()));
    List<Tuple2<String, HoodieBaseFile>> files = new ArrayList<>();
    for (String partition : keys.keySet()) {
      HoodieIndexUtils.getLatestBaseFilesForPartition(partition, table)
          .forEach(file -> files.add(new Tuple2<>(partition, file)));
    }
    if (!files.stream()
        .map(Tuple2::_2)
        .allMatch(
            file ->
                file.getFileName().endsWith(".parquet") && file.getBootstrapBaseFile().isEmpty())) {
      return askIndex(records);
    }
    Map<HoodieKey, List<HoodieRecordLocation>> found = search(files, keys).orElse(null);
    if (found == null) {
      return askIndex(records);
    }
    if (table.getIndex() instanceof MergeOnReadIndex) {
      LogKeys logs = new LogKeys(table, keys.keySet());
      found.putAll(logs.corrections(found, logs.onlyInLogs()));
    }
    List<HoodieRecord<T>> tagged = new ArrayList<>();
    for (HoodieRecord<T> record : records) {
      List<HoodieRecordLocation> places = found.getOrDefault(record.getKey(), List.of());
      if (places.isEmpty()) {
        tagged.add(record);
      }
      places.forEach(
          place -> tagged.add(HoodieIndexUtils.tagAsNewRecordIfNeeded(record, Option.of(place))));
    }
    return tagged;
  }

  private <T> List<HoodieRecord<T>> askIndex(List<HoodieRecord<T>> records) {
    return table
        .getIndex()
        .tagLocation(HoodieJavaRDD.of(TaskPacker.evenly(spark, records)), table.getContext(), table)
        .collectAsList();
  }

  /** Empty if a file needs Parquet's own reader. */
  private Optional<Map<HoodieKey, List<HoodieRecordLocation>>> search(
      List<Tuple2<String, HoodieBaseFile>> files, Map<String, Set<String>> keys) {
    long unknown =
        files.stream()
            .map(Tuple2::_2)
            .filter(
                file -> BaseFileCache.known(file.getStoragePath(), file.getFileSize()).isEmpty())
            .mapToLong(HoodieBaseFile::getFileSize)
            .sum();
    Map<HoodieKey, List<HoodieRecordLocation>> found = new HashMap<>();
    try {
      (TaskPacker.suitsDriver(spark, unknown / KEY_SHARE)
              ? onDriver(files, keys)
              : inJob(files, keys))
          .forEach(hit -> found.computeIfAbsent(hit._1(), key -> new ArrayList<>()).add(hit._2()));
      return Optional.of(found);
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (Failures.find(e, UnsupportedLayoutException.class).isEmpty()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private List<Tuple2<HoodieKey, HoodieRecordLocation>> onDriver(
      List<Tuple2<String, HoodieBaseFile>> files, Map<String, Set<String>> keys) {
    Map<String, KeySet> wanted = new HashMap<>();
    keys.forEach((partition, ofPartition) -> wanted.put(partition, keySet(ofPartition)));
    return OnDriver.map(
            files,
            spark.defaultParallelism(),
            file ->
                read(
                    table.getStorage(),
                    file._1(),
                    file._2(),
                    Objects.requireNonNull(wanted.get(file._1()))))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<Tuple2<HoodieKey, HoodieRecordLocation>> inJob(
      List<Tuple2<String, HoodieBaseFile>> files, Map<String, Set<String>> keys) {
    HoodieTableMetaClient metaClient = table.getMetaClient();
    Broadcast<Map<String, Set<String>>> wanted = spark.broadcast(keys);
    try {
      return LayoutTasks.collect(
          TaskPacker.of(spark, files, file -> file._2().getFileSize() / KEY_SHARE),
          file ->
              read(
                  metaClient.getStorage(),
                  file._1(),
                  file._2(),
                  keySet(wanted.value().getOrDefault(file._1(), Set.of()))));
    } finally {
      wanted.destroy(false);
    }
  }

  private static KeySet keySet(Set<String> keys) {
    KeySet set = new KeySet();
    keys.forEach(set::add);
    return set;
  }

  private static List<Tuple2<HoodieKey, HoodieRecordLocation>> read(
      HoodieStorage storage, String partition, HoodieBaseFile file, KeySet keys)
      throws IOException {
    List<Tuple2<HoodieKey, HoodieRecordLocation>> hits = new ArrayList<>();
    BaseFileCache.read(storage, file.getStoragePath(), file.getFileSize())
        .keys()
        .find(
            keys,
            (row, key) ->
                hits.add(
                    new Tuple2<>(
                        new HoodieKey(keys.key(key), partition),
                        new HoodieRecordLocation(file.getCommitTime(), file.getFileId(), row))));
    return hits;
  }
}
