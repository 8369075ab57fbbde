package io.giveway.clustering.internal.config;

/** What the checks of options, and writers, need to know of a strategy. */
public interface StrategyTraits {
  /** Whether clustering takes turns, for which writes wait. */
  boolean takesTurns();
}
