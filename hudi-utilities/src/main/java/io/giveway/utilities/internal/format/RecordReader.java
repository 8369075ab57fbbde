package io.giveway.utilities.internal.format;

import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of one open file. */
public interface RecordReader extends Closeable {
  /** Returns the next record, or null at the end. */
  @Nullable SourceRecord next() throws IOException;
}
