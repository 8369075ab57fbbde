package io.giveway.bench;

/** Ten batches in a row, so that work which is due every ten commits is in it once. */
record Window(int first) {
  private static final int LENGTH = 10;

  /** Around batch 20 of 200. */
  static Window early(int batches) {
    return new Window(Math.max(0, batches / 10 - LENGTH / 2));
  }

  static Window late(int batches) {
    return new Window(Math.max(0, batches - LENGTH));
  }

  boolean has(long batch) {
    return batch >= first && batch < first + LENGTH;
  }
}
