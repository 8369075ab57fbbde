package io.giveway.spark.internal.partition;

import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.service.BackgroundWorker;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.JobPriority;
import io.giveway.table.internal.util.Failures;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers events in order on a dedicated thread, and retries each policy until it succeeds. */
final class PolicyRunner {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyRunner.class);

  /** How long closing waits for a policy that it has interrupted. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final PartitionedOutput output;
  private final PartitionPaths paths;
  private final List<CommitPolicies.Named> policies;
  private final Duration backoff;
  private final Counters counters;
  private final Thread thread;
  private final Deque<PartitionState.Event> queue = new ArrayDeque<>();
  private String delivered;
  private boolean interruptible;
  private volatile boolean stopped;

  PolicyRunner(
      SparkSession spark,
      Settings settings,
      PartitionedOutput output,
      PartitionPaths paths,
      Counters counters) {
    this.output = output;
    this.paths = paths;
    this.counters = counters;
    this.backoff = settings.get(PartitionOptions.BACKOFF);
    this.policies =
        CommitPolicies.of(settings, output, Sessions.sessionHadoop(spark), () -> stopped);
    this.delivered = output.delivered();
    this.thread =
        BackgroundWorker.thread(
            spark,
            output.path(),
            "giveway-partition-commit",
            JobPriority.CLUSTERING_POOL,
            this::deliverAll);
    counters.follow(Counters.Counter.PARTITION_EVENTS_WAITING, this::waiting);
  }

  synchronized String delivered() {
    return delivered;
  }

  /** Queues the undelivered events of a state whose data is visible. */
  synchronized void offer(PartitionState state) {
    queue.clear();
    queue.addAll(state.eventsAfter(delivered));
    if (thread.getState() == Thread.State.NEW && !queue.isEmpty()) {
      thread.start();
    }
    notifyAll();
  }

  /** Waits until all events are delivered. Returns false on the deadline or on {@code giveUp}. */
  synchronized boolean drain(Instant deadline, BooleanSupplier giveUp) {
    try {
      while (!queue.isEmpty() && Instant.now().isBefore(deadline) && !giveUp.getAsBoolean()) {
        wait(100);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return queue.isEmpty();
  }

  void close() {
    boolean interrupted;
    synchronized (this) {
      stopped = true;
      interrupted = interruptible;
      if (interruptible) {
        thread.interrupt();
      }
      notifyAll();
    }
    try {
      thread.join(interrupted ? STOP_TIMEOUT.toMillis() : 0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized long waiting() {
    return queue.size();
  }

  private void deliverAll() {
    try {
      for (Optional<PartitionState.Event> next = next(); next.isPresent(); next = next()) {
        PolicyEvent event =
            new PolicyEvent(
                next.get(),
                output.path(),
                Collections.unmodifiableMap(paths.values(next.get().partition())));
        ProtocolStep.PARTITION_DUE.reach(event.partition());
        for (CommitPolicies.Named policy : policies) {
          retryUntilDone(policy, event);
        }
        finish(event);
      }
    } catch (InterruptedException e) {
      LOG.debug("Partition commit has stopped; the next run delivers the waiting events", e);
    }
  }

  private synchronized Optional<PartitionState.Event> next() throws InterruptedException {
    while (queue.isEmpty() && !stopped) {
      wait();
    }
    return stopped ? Optional.empty() : Optional.of(queue.element());
  }

  private void retryUntilDone(CommitPolicies.Named policy, PolicyEvent event)
      throws InterruptedException {
    for (int failures = 0; ; failures++) {
      try {
        allowInterrupt(!policy.kind().equals("cluster"));
        policy.policy().commit(event);
        return;
      } catch (Exception | LinkageError | AssertionError e) {
        allowInterrupt(true);
        Duration pause = backoff.multipliedBy(1L << Math.min(failures, 6));
        counters.add(Counters.Counter.PARTITION_POLICY_FAILURES);
        LOG.warn(
            "{}: policy {} has failed for partition '{}', and is tried again in {} ms: {}",
            output.path(),
            policy.kind(),
            event.partition(),
            pause.toMillis(),
            Failures.describe(e));
        TimeUnit.MILLISECONDS.sleep(pause.toMillis());
      }
    }
  }

  private synchronized void allowInterrupt(boolean allowed) throws InterruptedException {
    interruptible = allowed;
    if (stopped) {
      throw new InterruptedException();
    }
  }

  private void finish(PolicyEvent event) {
    try {
      output.saveDelivered(event.id());
    } catch (RuntimeException e) {
      LOG.warn(
          "{}: cannot record that the event of partition '{}' was delivered; a restart may deliver it again",
          output.path(),
          event.partition(),
          e);
    }
    counters.add(Counters.Counter.PARTITION_EVENTS_DELIVERED);
    LOG.info(
        "Partition '{}' of {} is committed{}",
        event.partition(),
        event.table(),
        event.late() ? ", with late rows" : "");
    synchronized (this) {
      delivered = event.id();
      queue.removeIf(queued -> queued.id().equals(event.id()));
      notifyAll();
    }
  }
}
