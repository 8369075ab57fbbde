package io.giveway.spark;

/**
 * A custom action that runs when a partition is complete. Name the class in {@code
 * sink.partition-commit.policy.class}. It needs a public constructor that takes one {@code String}
 * for each value of {@code sink.partition-commit.policy.class.parameters}.
 *
 * <p>Giveway calls the policy on one driver thread, one event at a time, after the partition's rows
 * are visible. An event may be delivered more than once. Stopping the query interrupts the call.
 */
@FunctionalInterface
public interface PartitionCommitPolicy {
  /** Handles an event. If this throws, it is retried after a pause, and later events wait. */
  void commit(PartitionEvent event) throws Exception;
}
