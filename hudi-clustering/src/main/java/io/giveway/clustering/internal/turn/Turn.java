package io.giveway.clustering.internal.turn;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Strategies;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pause that writers grant to clustering. From when a job asks for its turn until it closes it,
 * writers whose strategy takes turns start no write. Catch-up and taking turns both use it.
 */
public final class Turn implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Turn.class);
  private static final Duration WRITER_POLL = Duration.ofMillis(20);

  /** A writer that has just seen no turn creates its instant within about this time. */
  private static final Duration GRACE = Duration.ofMillis(200);

  private static final Duration POLL = Duration.ofMillis(50);

  private final GuardedTable table;
  private final String id = UUID.randomUUID().toString();
  private final TurnFile file;
  private final List<TableRuntime.Use> timers = new ArrayList<>();
  private volatile boolean asked;

  public Turn(GuardedTable table) {
    this.table = table;
    this.file = new TurnFile(table);
    timers.add(table.runtime().every(TurnFile.LEASE.dividedBy(4), "renew its turn", this::beat));
  }

  /** Makes a writer wait for the end of any turn, up to the longest pause. Returns the wait. */
  public static Duration awaitEnd(HoodieEngineContext context, TableSetup setup) {
    if (!Strategies.of(setup.settings()).takesTurns()) {
      return Duration.ZERO;
    }
    long began = System.nanoTime();
    Duration waited = Duration.ZERO;
    try {
      TableRuntime runtime =
          TableRuntime.of(setup.path(), context.getStorageConf().unwrapAs(Configuration.class));
      TurnFile file =
          new TurnFile(
              new Folder(
                  HoodieStorageUtils.getStorage(setup.path(), context.getStorageConf()),
                  FSUtils.constructAbsolutePath(setup.path(), TableLock.FOLDER)),
              runtime::now);
      for (Optional<String> id = file.current(); id.isPresent(); id = file.current()) {
        String overrun = "turn " + id.get() + " has had all its time";
        if (runtime.flags().contains(overrun)
            || waited.plus(WRITER_POLL).compareTo(setup.settings().get(Options.TURN_PAUSE)) >= 0) {
          runtime.flags().add(overrun);
          break;
        }
        ProtocolStep.WRITE_PAUSED.pause("", WRITER_POLL);
        waited = Duration.ofNanos(System.nanoTime() - began);
      }
      if (!waited.isZero()) {
        file.recordPause(waited);
      }
    } catch (HoodieIOException e) {
      LOG.warn("A write to {} cannot access the turn's files, and continues", setup.path(), e);
    }
    return waited;
  }

  /** Asks for the turn without waiting for pending writes, and gives it up after that time. */
  public void holdFor(Duration time) {
    ask();
    timers.add(table.runtime().every(time, "end its turn", this::withdraw));
  }

  /**
   * Asks for the turn, and waits until no write is pending. Returns empty if stopped, or after the
   * gate's longest wait. Calls {@code awaiting} repeatedly with the writes that it waits for.
   */
  public Optional<Timeline> await(BooleanSupplier stopped, Consumer<String> awaiting) {
    long deadline = System.nanoTime() + table.settings().get(Options.GATE_WAIT).toNanos();
    long settled = 0;
    while (!stopped.getAsBoolean()) {
      Timeline now = table.timeline();
      List<HoodieInstant> pending = now.pendingWrites();
      if (pending.stream().anyMatch(write -> now.completedAfter(write.requestedTime()) > 0)) {
        withdraw(); // That write is slow or dead, and the other writers should not wait for it.
      } else if (!asked) {
        ask();
        settled = System.nanoTime() + GRACE.toNanos();
      } else if (!pending.isEmpty()) {
        settled = System.nanoTime();
      } else if (System.nanoTime() - settled >= 0) {
        return Optional.of(now);
      }
      if ((!asked || !pending.isEmpty()) && System.nanoTime() - deadline >= 0) {
        break;
      }
      pending.forEach(write -> awaiting.accept(write.requestedTime()));
      ProtocolStep.TURN_WAITING.pause("", POLL);
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    timers.forEach(TableRuntime.Use::close);
    withdraw();
  }

  /** If two jobs ask at the same moment, one's plan gives way to the other's commit. */
  private synchronized void ask() {
    if (file.current().isEmpty()) {
      asked = true;
      file.beat(id);
    }
  }

  private synchronized void withdraw() {
    if (stillHolds()) {
      asked = false;
      file.end();
    }
  }

  /** Checks the turn file: after a stall the turn has expired, and may belong to another job. */
  private synchronized boolean stillHolds() {
    asked = asked && file.current().filter(id::equals).isPresent();
    return asked;
  }

  private synchronized void beat() {
    if (stillHolds()) {
      file.beat(id);
    }
  }
}
