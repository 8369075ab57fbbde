package io.giveway.table.internal.adapter.index;

import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TimelineServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordGlobalLocation;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.config.HoodieIndexConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.index.HoodieIndex;
import org.apache.hudi.index.HoodieIndexUtils;
import org.apache.hudi.index.SparkHoodieIndexFactory;
import org.apache.hudi.table.HoodieTable;
import org.rocksdb.IndexType;

/** Hudi's simple or bloom index, corrected by {@link LogKeys}. Hudi builds it by reflection. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public final class MergeOnReadIndex extends HoodieIndex<Object, Object> {
  private static final long serialVersionUID = 1L;

  private final HoodieIndex<?, ?> hudi;

  public MergeOnReadIndex(HoodieWriteConfig config) {
    super(config);
    Map<String, String> options = new HashMap<>(Settings.of(config.getProps()).asMap());
    options.remove(HoodieIndexConfig.INDEX_CLASS_NAME.key());
    hudi = SparkHoodieIndexFactory.createIndex(TimelineServer.rebuild(options));
  }

  /** Returns the wrapped index, which reads only base files. Returns any other index as is. */
  public static HoodieIndex<?, ?> unwrap(HoodieIndex<?, ?> index) {
    return index instanceof MergeOnReadIndex ours ? ours.hudi : index;
  }

  @Override
  public <R> HoodieData<HoodieRecord<R>> tagLocation(
      HoodieData<HoodieRecord<R>> records, HoodieEngineContext context, HoodieTable table) {
    return isGlobal()
        ? tagGlobally(records, context, table)
        : tagByPartition(records, context, table);
  }

  private <R> HoodieData<HoodieRecord<R>> tagByPartition(
      HoodieData<HoodieRecord<R>> records, HoodieEngineContext context, HoodieTable table) {
    HoodieData<HoodieRecord<R>> tagged = hudi.tagLocation(records, context, table);
    LogKeys logs =
        new LogKeys(table, tagged.map(HoodieRecord::getPartitionPath).distinct().collectAsList());
    if (logs.isEmpty()) {
      return tagged;
    }
    Map<HoodieKey, HoodieRecordLocation> onlyInLogs = logs.onlyInLogs();
    Map<HoodieKey, List<HoodieRecordLocation>> found = new HashMap<>();
    tagged
        .filter(HoodieRecord::isCurrentLocationKnown)
        .mapToPair(record -> Pair.of(record.getKey(), record.getCurrentLocation()))
        .groupByKey()
        .map(places -> Pair.of(places.getKey(), oneForEachGroup(places.getValue())))
        .filter(places -> places.getValue().size() > 1 || onlyInLogs.containsKey(places.getKey()))
        .collectAsList()
        .forEach(places -> found.put(places.getKey(), places.getValue()));
    Map<HoodieKey, List<HoodieRecordLocation>> fixed = logs.corrections(found, onlyInLogs);
    return fixed.isEmpty()
        ? tagged
        : tagged.flatMap(record -> relocated(record, found, fixed).iterator());
  }

  /** Retags a record. Hudi made one copy per location; all but the first copy are dropped. */
  private static <R> List<HoodieRecord<R>> relocated(
      HoodieRecord<R> record,
      Map<HoodieKey, List<HoodieRecordLocation>> found,
      Map<HoodieKey, List<HoodieRecordLocation>> fixed) {
    List<HoodieRecordLocation> places = fixed.get(record.getKey());
    List<HoodieRecordLocation> before = found.get(record.getKey());
    if (places == null) {
      return List.of(record);
    } else if (before != null && !before.get(0).equals(record.getCurrentLocation())) {
      return List.of();
    }
    return places.stream()
        .map(
            place ->
                HoodieIndexUtils.tagAsNewRecordIfNeeded(
                    record.newInstance(record.getKey()), Option.of(place)))
        .toList();
  }

  private static List<HoodieRecordLocation> oneForEachGroup(Iterable<HoodieRecordLocation> places) {
    Map<String, HoodieRecordLocation> byGroup = new TreeMap<>();
    places.forEach(place -> byGroup.putIfAbsent(place.getFileId(), place));
    return new ArrayList<>(byGroup.values());
  }

  /** A global index merges the slices that it finds, so it already skips deleted rows. */
  private <R> HoodieData<HoodieRecord<R>> tagGlobally(
      HoodieData<HoodieRecord<R>> records, HoodieEngineContext context, HoodieTable table) {
    Map<String, HoodieRecordGlobalLocation> onlyInLogs = new HashMap<>();
    new LogKeys(
            table,
            FSUtils.getAllPartitionPaths(
                context, table.getMetaClient(), config.getMetadataConfig()))
        .onlyInLogs()
        .forEach(
            (key, place) ->
                onlyInLogs.put(
                    key.getRecordKey(),
                    HoodieRecordGlobalLocation.fromLocal(key.getPartitionPath(), place)));
    if (onlyInLogs.isEmpty()) {
      return hudi.tagLocation(records, context, table);
    }
    boolean moves =
        config.getIndexType() == IndexType.GLOBAL_BLOOM
            ? config.getGlobalBloomIndexUpdatePartitionPath()
            : config.getGlobalSimpleIndexUpdatePartitionPath();
    return hudi.tagLocation(
            records.filter(record -> !onlyInLogs.containsKey(record.getRecordKey())),
            context,
            table)
        .union(
            HoodieIndexUtils.tagGlobalLocationBackToRecords(
                records.filter(record -> onlyInLogs.containsKey(record.getRecordKey())),
                context
                    .parallelize(List.copyOf(onlyInLogs.keySet()), 1)
                    .mapToPair(key -> Pair.of(key, onlyInLogs.get(key))),
                true,
                moves && table.isPartitioned(),
                config,
                table));
  }

  @Override
  public HoodieData<WriteStatus> updateLocation(
      HoodieData<WriteStatus> written, HoodieEngineContext context, HoodieTable table) {
    return hudi.updateLocation(written, context, table);
  }

  @Override
  public boolean rollbackCommit(String instant) {
    return hudi.rollbackCommit(instant);
  }

  @Override
  public boolean isGlobal() {
    return hudi.isGlobal();
  }

  @Override
  public boolean canIndexLogFiles() {
    return hudi.canIndexLogFiles();
  }

  @Override
  public boolean isImplicitWithStorage() {
    return hudi.isImplicitWithStorage();
  }
}
