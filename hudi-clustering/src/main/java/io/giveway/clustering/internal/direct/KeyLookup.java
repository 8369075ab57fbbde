package io.giveway.clustering.internal.direct;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.data.HoodieJavaRDD;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.index.HoodieIndexUtils;
import org.apache.hudi.index.simple.HoodieSimpleIndex;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.table.HoodieTable;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/**
 * Finds where a small batch's keys live. For the simple index it sends the keys to the files, where
 * Hudi would shuffle all keys of the files. Any other index is asked as usual.
 */
final class KeyLookup {

  private final HoodieTable<?, ?, ?, ?> table;
  private final JavaSparkContext spark;

  KeyLookup(HoodieTable<?, ?, ?, ?> table) {
    this.table = table;
    this.spark = HoodieSparkEngineContext.getSparkContext(table.getContext());
  }

  /** A key that is in several places gives a record for each, as in Hudi. */
  <T> List<HoodieRecord<T>> tag(List<HoodieRecord<T>> records) {
    if (table.getIndex().getClass() != HoodieSimpleIndex.class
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
    Map<HoodieKey, List<HoodieRecordLocation>> found =
        files.isEmpty() ? Map.of() : search(files, keys);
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
        .tagLocation(HoodieJavaRDD.of(spark.parallelize(records)), table.getContext(), table)
        .collectAsList();
  }

  private Map<HoodieKey, List<HoodieRecordLocation>> search(
      List<Tuple2<String, HoodieBaseFile>> files, Map<String, Set<String>> keys) {
    StorageConfiguration<?> storage = table.getStorageConf();
    Broadcast<Map<String, Set<String>>> wanted = spark.broadcast(keys);
    Map<HoodieKey, List<HoodieRecordLocation>> found = new HashMap<>();
    try {
      Shares.of(spark, files, file -> file._2().getFileSize() / 4)
          .flatMap(
              file ->
                  read(
                          storage,
                          file._1(),
                          file._2(),
                          wanted.value().getOrDefault(file._1(), Set.of()))
                      .iterator())
          .collect()
          .forEach(hit -> found.computeIfAbsent(hit._1(), key -> new ArrayList<>()).add(hit._2()));
    } finally {
      wanted.destroy(false);
    }
    return found;
  }

  private static List<Tuple2<HoodieKey, HoodieRecordLocation>> read(
      StorageConfiguration<?> storage, String partition, HoodieBaseFile file, Set<String> keys)
      throws IOException {
    Configuration hadoop = storage.unwrapAs(Configuration.class);
    Path path = new Path(file.getStoragePath().toUri());
    List<Tuple2<HoodieKey, HoodieRecordLocation>> hits = new ArrayList<>();
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(path, hadoop),
            HadoopReadOptions.builder(hadoop, path).build())) {
      MessageType schema = reader.getFileMetaData().getSchema();
      MessageType keyOnly =
          new MessageType("keys", schema.getType(HoodieRecord.RECORD_KEY_METADATA_FIELD));
      reader.setRequestedSchema(keyOnly);
      long position = 0;
      for (PageReadStore rows = reader.readNextRowGroup();
          rows != null;
          rows = reader.readNextRowGroup()) {
        ColumnReader column =
            new ColumnReadStoreImpl(
                    rows,
                    new GroupRecordConverter(keyOnly).getRootConverter(),
                    keyOnly,
                    reader.getFileMetaData().getCreatedBy())
                .getColumnReader(keyOnly.getColumns().get(0));
        for (long i = 0; i < rows.getRowCount(); i++, position++) {
          if (column.getCurrentDefinitionLevel() < column.getDescriptor().getMaxDefinitionLevel()) {
            throw new HoodieException("Row %d of %s has no record key".formatted(position, path));
          }
          String key = column.getBinary().toStringUsingUTF8();
          if (keys.contains(key)) {
            hits.add(
                new Tuple2<>(
                    new HoodieKey(key, partition),
                    new HoodieRecordLocation(file.getCommitTime(), file.getFileId(), position)));
          }
          column.consume();
        }
      }
    }
    return hits;
  }
}
