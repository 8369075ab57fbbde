package io.giveway.spark;

/**
 * Your own action for a complete partition. Name the class in {@code
 * sink.partition-commit.policy.class}. It needs a public constructor that takes one {@code String}
 * for each value of {@code sink.partition-commit.policy.class.parameters}.
 *
 * <p>It is called on the driver, from one thread, for one event after another, once the partition's
 * rows are visible. An event can come more than once. A query that stops interrupts the call.
 */
@FunctionalInterface
public interface PartitionCommitPolicy {
  /** If this throws, it is called again after a pause, and later events wait. */
  void commit(PartitionEvent event) throws Exception;
}
