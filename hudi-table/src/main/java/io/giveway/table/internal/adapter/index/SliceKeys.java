package io.giveway.table.internal.adapter.index;

import io.giveway.table.internal.adapter.StoredSettings;
import io.giveway.table.internal.adapter.merge.SliceMerger;
import io.giveway.table.internal.runtime.MemoryBudget;
import io.giveway.table.internal.table.Mergers;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.table.HoodieTable;

/** Reads the record keys of file slices with Hudi's own reader, in any JVM. */
final class SliceKeys implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long MERGE_BYTES = Math.min(32 << 20, MemoryBudget.MERGE_BYTES);

  private final SliceMerger merger;
  private final HoodieSchema ofBase;
  private final HoodieSchema ofLogs;

  SliceKeys(HoodieTable<?, ?, ?, ?> table, String latest) {
    HoodieTableConfig config = table.getMetaClient().getTableConfig();
    TableSchemaResolver schemas = new TableSchemaResolver(table.getMetaClient());
    HoodieSchema schema = schemas.getTableSchemaIfPresent(true).get();
    merger =
        new SliceMerger(
            table.getContext(),
            table.getMetaClient(),
            table.getConfig(),
            schema,
            StoredSettings.internalSchema(schemas).orElse(""),
            latest);
    ofBase =
        HoodieSchemaUtils.projectSchema(
            schema,
            config.populateMetaFields()
                ? List.of(HoodieRecord.RECORD_KEY_METADATA_FIELD)
                : List.of(config.getRecordKeyFields().get()));
    // A custom merger gets whole rows anyway, and Hudi fails to project its results to keys.
    ofLogs = Mergers.areCustom(config) ? schema : ofBase;
  }

  /** Returns, for each log file, the keys that it writes and that the base file lacks. */
  List<List<String>> keysMissingFromBase(FileSlice slice, List<HoodieLogFile> logs)
      throws IOException {
    List<Set<String>> keys = new ArrayList<>();
    for (HoodieLogFile log : logs) {
      FileSlice alone = new FileSlice(slice.getFileGroupId(), slice.getBaseInstantTime());
      alone.addLogFile(log);
      keys.add(new HashSet<>());
      read(alone, keys.get(keys.size() - 1)::add);
    }
    read(slice.withLogFiles(false), key -> keys.forEach(ofLog -> ofLog.remove(key)));
    // Kryo cannot serialize an immutable list.
    return keys.stream().map(ArrayList::new).collect(Collectors.toCollection(ArrayList::new));
  }

  /** Returns the wanted keys that still have a row after the slice is merged. */
  List<String> live(FileSlice slice, Set<String> wanted) throws IOException {
    List<String> found = new ArrayList<>();
    read(
        slice,
        key -> {
          if (wanted.contains(key)) {
            found.add(key);
          }
        });
    return found;
  }

  private void read(FileSlice slice, Consumer<String> keys) throws IOException {
    try (ClosableIterator<String> rows =
        merger
            .open(slice, slice.hasLogFiles() ? ofLogs : ofBase, false, MERGE_BYTES)
            .getClosableKeyIterator()) {
      rows.forEachRemaining(keys);
    }
  }
}
