package io.giveway.spark;

import java.time.LocalDateTime;
import java.util.List;

/**
 * Computes a partition's time from its values. Name the class in {@code
 * partition.time-extractor.class}. It needs a public constructor without parameters.
 */
@FunctionalInterface
public interface PartitionTimeExtractor {
  /** Returns the time at which the partition begins. If this throws, the partition has no time. */
  LocalDateTime extract(List<String> columns, List<String> values);
}
