package io.giveway.clustering.internal.config;

/** What option validation and writers need to know about a strategy. */
public interface StrategyTraits {
  /** Whether writes pause for clustering when it asks for a turn. */
  boolean takesTurns();
}
