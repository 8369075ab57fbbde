package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.parquet.internal.columns.RowShredder;
import io.giveway.table.internal.adapter.merge.ColumnWriters;
import io.giveway.table.internal.adapter.smallbatch.WarmListing;
import io.giveway.table.internal.changes.SliceReader;
import io.giveway.table.internal.table.InstantSchema;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.table.HoodieSparkTable;
import org.jspecify.annotations.Nullable;

/** The file slices of some partitions and the table's schema, all as of one timeline. */
public final class TableState {
  final GuardedTable table;
  final Timeline now;
  final InstantSchema schema;
  final HoodieSparkTable<Object> hudi;
  private final Map<HoodieFileGroupId, FileSlice> slices = new HashMap<>();
  private final Set<HoodieFileGroupId> busy = new HashSet<>();
  private @Nullable SliceReader reader;

  public TableState(GuardedTable table, Timeline now, Collection<String> partitions) {
    this.table = table;
    this.now = now;
    this.schema = InstantSchema.newest(now);
    this.hudi = WarmListing.table(table.config(), table.context(), now.metaClient());
    hudi.getHoodieView().loadPartitions(List.copyOf(new HashSet<>(partitions)));
    for (String partition : partitions) {
      hudi.getSliceView()
          .getLatestFileSlices(partition)
          .forEach(slice -> slices.put(slice.getFileGroupId(), slice));
    }
    hudi.getViewManager().close();
    busy.addAll(now.inCompaction());
    busy.addAll(now.inLogCompaction());
    now.plans().forEach(plan -> busy.addAll(plan.fileGroups()));
  }

  /** Whether any of the groups is in a plan or a compaction. Its slice may lack a base file. */
  public boolean isBusy(Set<HoodieFileGroupId> groups) {
    return !Collections.disjoint(groups, busy);
  }

  /** Returns the reason, if any, why the group's files can never be committed. */
  public Optional<String> obsolescence(PreparedGroup group) {
    boolean same =
        group.schema().equals(schema.avro())
            && group.history().equals(schema.internal().orElse(""))
            && !schema.lacksWrittenColumn(now);
    if (!same) { // guard: prepared-schema
      return Optional.of("the table's schema has changed");
    }
    if (now.metaClient()
        .getActiveTimeline()
        .getRestoreTimeline()
        .getInstantsAsStream()
        .anyMatch(restore -> restore.requestedTime().compareTo(group.asOf()) > 0)) {
      return Optional.of("the table was restored");
    }
    return has(group.fileGroups())
        ? Optional.empty()
        : Optional.of("some of its file groups are gone");
  }

  boolean has(Set<HoodieFileGroupId> groups) {
    return slices.keySet().containsAll(groups);
  }

  FileSlice slice(String partition, String fileId) {
    return Objects.requireNonNull(slices.get(new HoodieFileGroupId(partition, fileId)));
  }

  /** Returns the table's schema with the meta fields. */
  HoodieSchema rowSchema() {
    return HoodieSchemaUtils.addMetadataFields(HoodieSchema.parse(schema.avro()));
  }

  /** Returns a shredder with the columns of all prepared files, so that upserts can splice them. */
  RowShredder<IndexedRecord> shredder() {
    return ColumnWriters.avroShredder(
        rowSchema(), table.config(), hudi.getStorageConf().unwrapAs(Configuration.class));
  }

  /** Whether the base file alone holds the slice's rows, and its columns can be matched by name. */
  boolean isPlain(FileSlice slice) {
    return !slice.hasLogFiles()
        && schema.internal().isEmpty()
        && slice
            .getBaseFile()
            .toJavaOptional()
            .filter(file -> file.getBootstrapBaseFile().isEmpty())
            .isPresent();
  }

  synchronized SliceReader reader() {
    if (reader == null) {
      reader =
          new SliceReader(
              table, now, schema, now.completed().get(now.completed().size() - 1).requestedTime());
    }
    return reader;
  }
}
