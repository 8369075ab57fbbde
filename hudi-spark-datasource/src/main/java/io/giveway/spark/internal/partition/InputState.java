package io.giveway.spark.internal.partition;

/** How much of a stream's input is known to be left. */
public enum InputState {
  /** A batch was just read, and more input may be waiting. */
  FLOWING,
  /** The source has no more input at present. */
  CAUGHT_UP,
  /** The run will read no more input. */
  ENDED
}
