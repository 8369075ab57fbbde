package io.giveway.bench;

import java.util.Locale;

/** What a trial is for. Counting disturbs timing, so no trial does both. */
enum Pass {
  /** On the file system that users get. */
  TIME,
  /** Storage calls and heap, on {@link CountingFileSystem}. */
  COUNT;

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
