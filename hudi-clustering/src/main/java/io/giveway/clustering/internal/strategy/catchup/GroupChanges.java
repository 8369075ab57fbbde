package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.rewrite.GroupSorter;
import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.ColumnFileWriter;
import io.giveway.parquet.internal.columns.FileKeys;
import io.giveway.parquet.internal.columns.FileSplice;
import io.giveway.parquet.internal.columns.RowEdits;
import io.giveway.table.internal.adapter.KeyFooter;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.files.StorageFile;
import io.giveway.table.internal.runtime.MemoryBudget;
import io.giveway.table.internal.shim.OnDriver;
import io.giveway.table.internal.timeline.Plan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.schema.MessageType;

/** The changes to the sources of a prepared group. They can be applied to its files only once. */
public final class GroupChanges {
  private static final int KEY = HoodieRecord.RECORD_KEY_META_FIELD_ORD;
  private static final int ORIGIN = HoodieRecord.FILENAME_META_FIELD_ORD;

  /** Thrown if the changes of a group cannot be read. The cause says why. */
  public static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient PreparedGroup group;

    Unreadable(PreparedGroup group, Exception cause) {
      super("Cannot read the changes in partition '%s'".formatted(group.partition()), cause);
      this.group = group;
    }

    public PreparedGroup group() {
      return group;
    }
  }

  private final TableState state;
  private final PreparedGroup group;
  private final List<FileSlice> slices;
  private final Map<String, SliceChange> changes = new ConcurrentHashMap<>();

  private GroupChanges(TableState state, PreparedGroup group) {
    this.state = state;
    this.group = group;
    this.slices =
        group.sources().stream()
            .map(source -> state.slice(group.partition(), source.fileId()))
            .toList();
  }

  /**
   * Reads the changes of groups that are neither busy nor obsolete.
   *
   * @throws HoodieException caused by {@link Unreadable}, whose own cause is an {@link
   *     UnsupportedLayoutException} if the changes do not fit in the heap
   */
  public static List<GroupChanges> of(
      TableState state, List<PreparedGroup> groups, MemoryBudget.Reservation memory) {
    List<GroupChanges> all = groups.stream().map(group -> new GroupChanges(state, group)).toList();
    SliceDiff diff = new SliceDiff(state, memory);
    List<Callable<Boolean>> work = new ArrayList<>();
    for (GroupChanges one : all) {
      for (PreparedGroup.Source read : one.group.sources()) {
        FileSlice slice = state.slice(one.group.partition(), read.fileId());
        if (!Sources.describe(state.now, slice).equals(read)) { // guard: changed-slices
          work.add(() -> one.read(diff, read, slice));
        }
      }
    }
    OnDriver.map(work, Runtime.getRuntime().availableProcessors(), Callable::call);
    return all;
  }

  private boolean read(SliceDiff diff, PreparedGroup.Source read, FileSlice slice) {
    try {
      return changes.put(read.fileId(), diff.of(read, slice)) == null;
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      throw new Unreadable(group, e);
    }
  }

  public PreparedGroup group() {
    return group;
  }

  /** Returns the group as a plan lists it, with the current slices of its sources. */
  public HoodieClusteringGroup planned() {
    return HoodieClusteringGroup.newBuilder()
        .setSlices(
            slices.stream()
                .map(
                    slice ->
                        HoodieSliceInfo.newBuilder()
                            .setPartitionPath(slice.getPartitionPath())
                            .setFileId(slice.getFileId())
                            .setDataFilePath(
                                slice.getBaseFile().map(HoodieBaseFile::getPath).orElse(""))
                            .setDeltaFilePaths(
                                slice.getLogFiles().map(log -> log.getPath().toString()).toList())
                            .setBootstrapFilePath("")
                            .build())
                .toList())
        .setNumOutputFileGroups(group.files().size())
        .setMetrics(
            Map.of(
                Plan.BYTES, (double) slices.stream().mapToLong(FileSlice::getTotalFileSize).sum()))
        .build();
  }

  /** Writes the next version of the prepared files, and returns its manifest. */
  public PreparedGroup catchUp() throws IOException {
    StoragePath folder = state.table.prepared().folder(group.id()).path();
    List<GroupSorter.Sorted> files = apply(() -> SortedFiles.newFile(folder), path -> Map.of());
    return group.with(
        state.now,
        slices.stream().map(slice -> Sources.describe(state.now, slice)).toList(),
        files.stream()
            .map(file -> new PreparedGroup.File(file.path().getName(), file.bytes()))
            .toList());
  }

  /** Writes the final base files, each with its own name in {@code _hoodie_file_name}. */
  List<GroupSorter.Sorted> finish(Supplier<StoragePath> paths) throws IOException {
    return apply(paths, path -> Map.of(ORIGIN, path.getName()));
  }

  /** A changed row stays where it is, and added rows go to the end of the last file. */
  private List<GroupSorter.Sorted> apply(
      Supplier<StoragePath> paths, Function<StoragePath, Map<Integer, String>> constants)
      throws IOException {
    MessageType schema = state.shredder().schema();
    HoodieStorage storage = state.hudi.getStorage();
    List<GroupSorter.Sorted> written = new ArrayList<>();
    for (PreparedGroup.File prepared : group.files()) {
      StoragePath from = state.table.prepared().folder(group.id()).file(prepared.name());
      BaseFileCache.Entry old = BaseFileCache.read(storage, from, prepared.bytes());
      ColumnFile file =
          new ColumnFile(new StorageFile(storage, from), prepared.bytes(), old.footer());
      try (FileSplice splice = new FileSplice(file, schema)) {
        List<Column> fresh = schema.getColumns().stream().map(Column::new).toList();
        RowEdits edits = edit(file, old.keys().column(), fresh);
        if (prepared.equals(group.files().get(group.files().size() - 1))) {
          changes.values().forEach(change -> change.rest().forEach(row -> add(change, row, fresh)));
        }
        Column keys = edits.applyTo(old.keys().column(), fresh.get(KEY));
        if (keys.rows() > 0) {
          StoragePath path = paths.get();
          Map<String, String> footer = old.footer().getFileMetaData().getKeyValueMetaData();
          try (ColumnFileWriter out =
              new ColumnFileWriter(
                  new StorageFile(storage, path),
                  schema,
                  StorageFile.layout(state.table.config(), storage.getConf()))) {
            splice.read(edits.positions());
            splice.writeTo(out, edits, fresh, constants.apply(path));
            ColumnFileWriter.Written done =
                out.finish(
                    KeyFooter.next(
                        footer,
                        keys,
                        state.table.config(),
                        footer,
                        edits.remaining(0, old.keys().rows())));
            BaseFileCache.put(
                path, done.length(), new BaseFileCache.Entry(done.footer(), new FileKeys(keys)));
            written.add(new GroupSorter.Sorted(path, keys.rows(), done.length()));
          }
        }
      }
      BaseFileCache.forget(from, prepared.bytes());
    }
    changes.forEach(this::checkRowCount);
    return written;
  }

  /** Returns the edits to a file, and adds the new versions of its rows to {@code fresh}. */
  private RowEdits edit(ColumnFile file, Column keys, List<Column> fresh) throws IOException {
    RowEdits.Builder edits = new RowEdits.Builder();
    if (changes.isEmpty()) {
      return edits.build();
    }
    Column origins = file.read(ORIGIN);
    Map<Integer, Optional<SliceChange>> byValue = new HashMap<>();
    for (int row = 0; row < keys.rows(); row++) {
      SliceChange change =
          byValue
              .computeIfAbsent(
                  origins.valueOf(row),
                  value -> Optional.ofNullable(changes.get(origins.values().asString(value))))
              .orElse(null);
      if (change == null) {
        continue;
      }
      if (!change.outdates(keys, row)) {
        change.missing--;
        continue;
      }
      int successor = change.takeSuccessor(keys, row);
      if (successor < 0) {
        edits.delete(row);
      } else {
        edits.replace(row);
        add(change, successor, fresh);
      }
    }
    return edits.build();
  }

  private void checkRowCount(String fileId, SliceChange change) {
    if (change.missing != 0) {
      throw new IllegalStateException(
          "Prepared group %s of partition '%s' has the wrong number of rows for file group %s: the file group's row count minus the prepared row count is %d. The group was not committed. Please report this bug."
              .formatted(group.id(), group.partition(), fileId, change.missing));
    }
  }

  private void add(SliceChange change, int row, List<Column> fresh) {
    for (int column = 0; column < fresh.size(); column++) {
      fresh.get(column).addRows(change.rows.get(column), row, row + 1);
    }
    change.missing--;
  }
}
