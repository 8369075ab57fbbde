package io.giveway.table.internal.changes;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.KeySet;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a file group whose rows may differ from those that were read.
 *
 * @param written null if any key may differ
 * @param live all keys that the file group has now; null if the deleted keys are among the written
 */
public record ChangedKeys(@Nullable KeySet written, @Nullable KeySet live) {
  public static final ChangedKeys ALL = new ChangedKeys(null, null);

  public static ChangedKeys of(KeySet keys) {
    return new ChangedKeys(keys, null);
  }

  public boolean contains(Column keys, int row) {
    return written == null
        || written.find(keys, row) >= 0
        || (live != null && live.find(keys, row) < 0);
  }

  public boolean isWritten(String key) {
    return written == null || written.find(key) >= 0;
  }
}
