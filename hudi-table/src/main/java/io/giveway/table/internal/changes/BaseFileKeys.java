package io.giveway.table.internal.changes;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.table.internal.files.BaseFileCache;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/** Reads the keys of base files by column, and finds those that differ between two versions. */
public record BaseFileKeys(HoodieStorage storage) {
  /**
   * Returns the keys that were written or deleted. Relies on a merge keeping the order of the rows.
   * If the order changed, the result has extra keys but misses none: a key is left out only if all
   * its rows match.
   *
   * @throws UnsupportedLayoutException if only Parquet's own reader can read a file
   */
  public KeySet changed(StoragePath oldFile, long oldLength, HoodieBaseFile newFile)
      throws IOException {
    List<Column> old = stamps(oldFile, oldLength);
    List<Column> now = stamps(newFile.getStoragePath(), newFile.getFileSize());
    KeySet changed = new KeySet();
    int next = 0;
    for (int row = 0; row < old.get(0).rows(); row++) {
      boolean stays = next < now.get(0).rows() && old.get(0).sameRow(row, now.get(0), next);
      if (!stays || !old.get(1).sameRow(row, now.get(1), next)) {
        changed.add(text(old.get(0), row));
      }
      next += stays ? 1 : 0;
    }
    for (; next < now.get(0).rows(); next++) {
      changed.add(text(now.get(0), next));
    }
    return changed;
  }

  public static Column keys(ColumnFile file, StoragePath path, long length) throws IOException {
    Optional<BaseFileCache.Entry> known = BaseFileCache.known(path, length);
    return known.isPresent()
        ? known.get().keys().column()
        : file.read(ColumnFile.indexOf(file.schema(), HoodieRecord.RECORD_KEY_METADATA_FIELD));
  }

  public static String text(Column column, int row) {
    return column.values().asString(column.valueOf(row));
  }

  /** Reads a file's record keys and sequence numbers. */
  private List<Column> stamps(StoragePath path, long length) throws IOException {
    try (ColumnFile file = BaseFileCache.open(storage, path, length)) {
      return List.of(
          keys(file, path, length),
          file.read(ColumnFile.indexOf(file.schema(), HoodieRecord.COMMIT_SEQNO_METADATA_FIELD)));
    }
  }
}
