package io.giveway.bench;

/** Ten consecutive batches, so that work which is due every ten commits is included once. */
record Window(int first) {
  private static final int LENGTH = 10;

  /** Returns the window around the first tenth of the run, such as batch 20 of 200. */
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
