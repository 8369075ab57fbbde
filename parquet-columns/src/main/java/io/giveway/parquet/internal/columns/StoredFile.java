package io.giveway.parquet.internal.columns;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.io.SeekableInputStream;

/** One file in the caller's storage. This is all that the module needs from its caller. */
public interface StoredFile {
  /** Size limits above which the module uses a slower method that needs less memory. */
  enum Limit {
    /** A file, or its page indexes, that is fetched in one request. */
    LOADED_FILE,
    /** The decoded pages that a splice keeps, so as to decode them only once. */
    KEPT_PAGES,
    /** A column chunk that a splice holds in memory at once. */
    WHOLE_CHUNK,
    /** The columns that a sort keeps, so as to decode them only once. */
    KEPT_COLUMNS
  }

  SeekableInputStream open(int bufferBytes) throws IOException;

  /** Fails if the file exists. */
  OutputStream create() throws IOException;

  void delete() throws IOException;

  boolean exceeds(Limit limit, long bytes);
}
