package io.giveway.spark;

import java.time.LocalDateTime;
import java.util.List;

/**
 * Your own way from a partition to its time. Name the class in {@code
 * partition.time-extractor.class}. It needs a public constructor without parameters.
 */
@FunctionalInterface
public interface PartitionTimeExtractor {
  /** The time at which the partition begins. If this throws, the partition has no time. */
  LocalDateTime extract(List<String> columns, List<String> values);
}
