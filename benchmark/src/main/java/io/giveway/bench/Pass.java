package io.giveway.bench;

import java.util.Locale;

/** What a trial is for. Counting disturbs timing, so no trial does both. */
enum Pass {
  /** Measures time, on the file system that users get. */
  TIME,
  /** Counts storage calls and samples the heap, on {@link CountingFileSystem}. */
  COUNT;

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
