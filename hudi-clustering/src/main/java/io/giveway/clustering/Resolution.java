package io.giveway.clustering;

/** Says whether the write or the plan wins a {@link Conflict}. Later releases may add constants. */
public enum Resolution {
  /** The write continues and leaves a reject marker, so the plan will not commit. */
  CLUSTERING_GIVES_WAY,
  /** The write fails with a {@link WriteRefusedException}, and the plan continues. */
  WRITE_FAILS
}
