package io.giveway.spark.internal.partition;

import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.service.Worker;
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

/** Delivers events in order, on a thread of its own, and tries each policy until it succeeds. */
final class Announcer {
  private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);
  private static final Duration LAST_WORDS = Duration.ofSeconds(10);

  private final Output output;
  private final Layout layout;
  private final List<Policies.Named> policies;
  private final Duration backoff;
  private final Counters counters;
  private final Thread thread;
  private final Deque<PartitionState.Event> queue = new ArrayDeque<>();
  private String delivered;
  private boolean interruptible;
  private volatile boolean stopped;

  Announcer(
      SparkSession spark, Settings settings, Output output, Layout layout, Counters counters) {
    this.output = output;
    this.layout = layout;
    this.counters = counters;
    this.backoff = settings.get(PartitionOptions.BACKOFF);
    this.policies =
        Policies.of(settings, output, spark.sessionState().newHadoopConf(), () -> stopped);
    this.delivered = output.delivered();
    this.thread = Worker.thread(spark, "giveway-partition-commit", this::deliverAll);
    counters.follow(Counters.Counter.PARTITION_EVENTS_WAITING, this::waiting);
  }

  synchronized String delivered() {
    return delivered;
  }

  /** Takes the events of a state whose data is visible. */
  synchronized void offer(PartitionState state) {
    queue.clear();
    queue.addAll(state.eventsAfter(delivered));
    if (thread.getState() == Thread.State.NEW && !queue.isEmpty()) {
      thread.start();
    }
    notifyAll();
  }

  /** False if events are still waiting at the deadline, or when the caller gives up. */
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
      thread.join(interrupted ? LAST_WORDS.toMillis() : 0);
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
        Notice notice =
            new Notice(
                next.get(),
                output.path(),
                Collections.unmodifiableMap(layout.values(next.get().partition())));
        io.giveway.clustering.internal.Step.PARTITION_DUE.reach(notice.partition());
        for (Policies.Named policy : policies) {
          persevere(policy, notice);
        }
        finish(notice);
      }
    } catch (InterruptedException e) {
      LOG.debug("Partition commit has stopped; waiting events go out with the next run", e);
    }
  }

  private synchronized Optional<PartitionState.Event> next() throws InterruptedException {
    while (queue.isEmpty() && !stopped) {
      wait();
    }
    return stopped ? Optional.empty() : Optional.of(queue.element());
  }

  private void persevere(Policies.Named policy, Notice notice) throws InterruptedException {
    for (int failures = 0; ; failures++) {
      try {
        allowInterrupt(!policy.kind().equals("cluster"));
        policy.policy().commit(notice);
        return;
      } catch (Exception | LinkageError | AssertionError e) {
        allowInterrupt(true);
        Duration pause = backoff.multipliedBy(1L << Math.min(failures, 6));
        counters.add(Counters.Counter.PARTITION_POLICY_FAILURES);
        LOG.warn(
            "Policy {} has failed for partition '{}', and is tried again in {} ms: {}",
            policy.kind(),
            notice.partition(),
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

  private void finish(Notice notice) {
    try {
      output.saveDelivered(notice.id());
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot note that partition '{}' is announced; a restart may announce it again",
          notice.partition(),
          e);
    }
    counters.add(Counters.Counter.PARTITION_EVENTS_DELIVERED);
    LOG.info(
        "Partition '{}' of {} is committed{}",
        notice.partition(),
        notice.table(),
        notice.late() ? ", with late rows" : "");
    synchronized (this) {
      delivered = notice.id();
      queue.removeIf(event -> event.id().equals(notice.id()));
      notifyAll();
    }
  }
}
