package io.giveway.clustering.internal.guard;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.protocol.PlanEviction;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.exceptions.StaleWriteException;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.hudi.avro.model.HoodieRequestedReplaceMetadata;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.exception.TableNotFoundException;

/**
 * Guards a command that deletes and recreates a table's folder, or that undoes commits. A plan or
 * write that kept running would put old rows into the new table, in files that look committed. So
 * the command first raises a fence: a pending replace commit, which blocks new plans and writes.
 */
public record TableWipe(GuardedTable table, TableProperties properties, Settings before) {
  /** The metadata key that tells a fence from an overwrite. Its value is a format version. */
  private static final String FENCE = "giveway.fence";

  /** Throws if another command's fence is up, so that the write stops before it creates a file. */
  public static void requireNone(GuardedTable table, Timeline now, String write) {
    if (!isWiping(table) && isFenced(table, now)) { // guard: wipe-fence
      throw StaleWriteException.behindFence(write);
    }
  }

  /** Returns once no other command's fence is up. */
  static void awaitNone(GuardedTable table) {
    try {
      while (!isWiping(table) && isFenced(table, table.timeline())) {
        ProtocolStep.WRITE_FENCED.pause("");
      }
    } catch (TableNotFoundException wiped) {
      // The write creates the table, or finds the new one.
    }
  }

  /**
   * Whether an overwrite erases a write that failed after its write check. The overwrite waits for
   * the write's commit but not for its cleaning, and comes after the write either way.
   */
  static boolean erases(GuardedTable table, Timeline now, String write) {
    return now.contains(write)
        ? now.isCompleted(write) && !isWiping(table) && isFenced(table, now)
        : !now.hasRollbackOf(write) && now.archiveFrom(write).empty();
  }

  /** Whether the table's folder is deleted, or its timeline is. False if the storage fails. */
  static boolean isDeleted(HoodieEngineContext context, TableSetup setup) {
    try {
      HoodieTableMetaClient table =
          TableProperties.open(
              HoodieTableMetaClient.builder()
                  .setConf(context.getStorageConf())
                  .setBasePath(setup.path()));
      return !table.getStorage().exists(table.getTimelinePath());
    } catch (TableNotFoundException deleted) {
      return true;
    } catch (IOException | HoodieIOException unknown) {
      return false;
    }
  }

  private static boolean isFenced(GuardedTable table, Timeline now) {
    return now.pendingWrites().stream()
        .filter(write -> Timeline.replaces(write) && write.isRequested())
        .anyMatch(
            write -> isFence(now, write) && new Rollbacks(table).isAlive(write.requestedTime()));
  }

  private static boolean isFence(Timeline now, HoodieInstant write) {
    try {
      Map<String, String> extra =
          now.metaClient()
              .getActiveTimeline()
              .readRequestedReplaceMetadata(write)
              .getExtraMetadata();
      return extra != null && extra.containsKey(FENCE);
    } catch (IOException | HoodieIOException goneOrBeingWritten) {
      return false;
    }
  }

  /**
   * Runs the command with no plan or write pending and none allowed, and keeps the table enabled.
   * The command is given an action to call as soon as the table exists again.
   */
  static <T> T run(HoodieEngineContext context, TableSetup setup, Function<Runnable, T> command) {
    TableProperties properties = TableProperties.of(context, setup.path());
    Optional<Settings> before = properties.read();
    return before.isEmpty()
        ? command.apply(() -> {})
        : new TableWipe(GuardedTable.open(context, setup), properties, before.get()).run(command);
  }

  private <T> T run(Function<Runnable, T> command) {
    String fence = table.locked(this::raiseFence);
    try (TableRuntime.Use unused =
        table
            .runtime()
            .every(
                table.settings().get(TableOptions.HEARTBEAT),
                "renew the heartbeat of instant " + fence,
                () -> new Rollbacks(table).leaveToExpire(fence))) {
      awaitWrites(fence);
      new PlanEviction(table).evict(fence, partition -> true);
      table.runtime().flags().add(wipingFlag());
      return command.apply(() -> table.locked(now -> enableAgain()));
    } finally {
      table.runtime().flags().remove(wipingFlag());
      if (properties.read().isPresent()) {
        Failures.uninterrupted(() -> table.locked(now -> lowerFence(now, fence)));
      }
    }
  }

  /** Waits for the live writes and compactions that began before the fence. */
  private void awaitWrites(String fence) {
    long deadline = System.nanoTime() + table.settings().get(Options.GATE_WAIT).toNanos();
    while (true) {
      Timeline now = table.timeline();
      Optional<HoodieInstant> running =
          now.metaClient()
              .getActiveTimeline()
              .getWriteTimeline()
              .filterInflightsAndRequested()
              .findInstantsBefore(fence)
              .getInstantsAsStream()
              .filter(
                  other ->
                      now.plan(other.requestedTime()).isEmpty()
                          && new Rollbacks(table).isAlive(other.requestedTime()))
              .findFirst();
      if (running.isEmpty()) {
        return;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new GivewayException(
            "Table %s cannot be overwritten, truncated or restored while write %s is running. Nothing was changed. Let that write end, or raise %s."
                .formatted(
                    table.config().getBasePath(),
                    running.get().requestedTime(),
                    Options.GATE_WAIT.key()));
      }
      ProtocolStep.WIPE_WAITING.pause(fence);
    }
  }

  private String raiseFence(Timeline now) {
    String fence = now.metaClient().createNewInstantTime(false);
    new Rollbacks(table).leaveToExpire(fence);
    HoodieRequestedReplaceMetadata content = new HoodieRequestedReplaceMetadata();
    content.setExtraMetadata(Map.of(FENCE, "1"));
    now.metaClient()
        .getActiveTimeline()
        .saveToPendingReplaceCommit(
            now.metaClient()
                .createNewInstant(
                    HoodieInstant.State.REQUESTED, HoodieTimeline.REPLACE_COMMIT_ACTION, fence),
            content);
    return fence;
  }

  private boolean lowerFence(Timeline now, String fence) {
    now.find(fence).ifPresent(now.metaClient().getActiveTimeline()::deletePending);
    new Rollbacks(table).forgetWrite(fence);
    return enableAgain();
  }

  private boolean enableAgain() {
    boolean lost = Enablement.isEnabled(before) && !Enablement.isEnabled(properties.require());
    if (lost) {
      properties.update(Enablement.recorded(before), Set.of());
    }
    return lost;
  }

  /** Whether this thread is running the guarded command, whose own writes pass the fence. */
  private static boolean isWiping(GuardedTable table) {
    return table.runtime().flags().contains(wipingFlag());
  }

  private static String wipingFlag() {
    return "wiped by thread " + Thread.currentThread().getId();
  }
}
