package io.giveway.utilities.internal.text;

import io.giveway.utilities.internal.rows.Item;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of one open file. */
public interface Cursor extends Closeable {
  /** Null at the end. */
  @Nullable Item next() throws IOException;
}
