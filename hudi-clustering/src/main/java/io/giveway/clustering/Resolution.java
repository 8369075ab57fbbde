package io.giveway.clustering;

/** Who gives way in a {@link Conflict}. Later releases may add constants. */
public enum Resolution {
  /** The write goes on, and leaves a marker that rejects the plan. */
  CLUSTERING_GIVES_WAY,
  /** The write fails with a {@link WriteRefusedException}, and the plan goes on. */
  WRITE_FAILS
}
