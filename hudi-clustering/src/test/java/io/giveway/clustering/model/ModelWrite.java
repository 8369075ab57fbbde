package io.giveway.clustering.model;

import io.giveway.clustering.internal.guard.GuardedWrite;
import io.giveway.clustering.internal.guard.WriteCheck;
import io.giveway.clustering.internal.protocol.PlanConflicts;
import io.giveway.clustering.internal.protocol.PlanEviction;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.model.Scenario.Operation;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieWriteConflictException;

/** A write that goes through Hudi's timeline and Giveway's hooks in Hudi's order, without Spark. */
final class ModelWrite implements Runnable {
  private final World world;
  private final Scenario.Write write;
  private final String name;
  private final int newKey;

  ModelWrite(World world, Scenario.Write write, int number) {
    this.world = world;
    this.write = write;
    this.name = "writer" + number;
    this.newKey = 10 + number;
  }

  @Override
  public void run() {
    if (isStock()) {
      attempt(world.table, instant -> {});
    } else {
      new GuardedWrite(world.table.context(), world.setup)
          .run(attempt -> attempt(world.table, attempt::started));
    }
  }

  private boolean isStock() {
    return write.writer() == Scenario.Writer.STOCK;
  }

  private boolean attempt(GuardedTable table, Consumer<String> started) {
    Operation operation = write.operation();
    Optional<FileSlice> scanned = locate(table.timeline());
    ProtocolStep.WRITE_READY.reach("");
    boolean replaces = operation == Operation.OVERWRITE || operation == Operation.DROP;
    HoodieInstant requested = table.locked(now -> world.request(now, replaces));
    String instant = requested.requestedTime();
    started.accept(instant);
    Timeline view = table.timeline();
    ProtocolStep.WRITE_STARTED.reach(instant);
    if (operation == Operation.DROP) {
      new PlanEviction(table).evict(instant, partition -> true);
      view = table.timeline();
      if (!view.plans().isEmpty()) {
        throw new HoodieException("Hudi fails a drop that finds a plan");
      }
    }
    Optional<FileSlice> updated =
        switch (operation) {
          case UPDATE -> locate(view);
          case SCAN_AND_UPDATE -> scanned;
          default -> Optional.empty();
        };
    ProtocolStep.WRITE_LOOKED_UP.reach(instant);
    if (!isStock() && !view.plans().isEmpty()) {
      Timeline now = table.timeline();
      new PlanConflicts(table, () -> table.hooks(now))
          .settle(
              now,
              instant,
              group -> updated.map(FileSlice::getFileGroupId).equals(Optional.of(group)));
    }
    declare(view, requested, updated);
    Change change = writeFiles(view, instant, updated);
    Actor.current().orElseThrow().yieldAt(Optional.of(Scenario.Point.FILES_WRITTEN), false);
    Timeline seen = view;
    return table.locked(now -> commit(table, seen, now, requested, change));
  }

  private record Change(
      HoodieCommitMetadata metadata, Set<Integer> removed, Map<Integer, String> put) {}

  private Optional<FileSlice> locate(Timeline view) {
    return world.text.slices(view).stream()
        .filter(slice -> world.text.rows(view, slice).containsKey(write.key()))
        .findFirst();
  }

  private static void declare(Timeline view, HoodieInstant requested, Optional<FileSlice> updated) {
    HoodieCommitMetadata profile = new HoodieCommitMetadata();
    updated.ifPresent(
        slice -> {
          HoodieWriteStat stat = new HoodieWriteStat();
          stat.setFileId(slice.getFileId());
          stat.setNumUpdateWrites(1);
          profile.addWriteStat(TextTable.PARTITION, stat);
        });
    view.metaClient()
        .getActiveTimeline()
        .transitionRequestedToInflight(requested, Option.of(profile));
  }

  private Change writeFiles(Timeline view, String instant, Optional<FileSlice> updated) {
    List<FileSlice> slices = world.text.slices(view);
    HoodieCommitMetadata metadata = new HoodieCommitMetadata();
    metadata.setOperationType(WriteOperationType.UPSERT);
    Set<Integer> removed = new HashSet<>();
    Map<Integer, String> put = Map.of(newKey, name);
    Optional<FileSlice> target = updated;
    switch (write.operation()) {
      case INSERT ->
          target =
              slices.stream()
                  .filter(
                      slice ->
                          view.plans().stream()
                              .noneMatch(
                                  plan -> plan.fileGroups().contains(slice.getFileGroupId())))
                  .findFirst();
      case OVERWRITE, DROP -> {
        HoodieReplaceCommitMetadata replace = new HoodieReplaceCommitMetadata();
        replace.setOperationType(WriteOperationType.INSERT_OVERWRITE);
        slices.forEach(slice -> replace.addReplaceFileId(TextTable.PARTITION, slice.getFileId()));
        slices.forEach(slice -> removed.addAll(world.text.rows(view, slice).keySet()));
        metadata = replace;
      }
      default -> put = updated.isPresent() ? Map.of(write.key(), name) : Map.of();
    }
    if (!put.isEmpty()) {
      metadata.addWriteStat(TextTable.PARTITION, writeRows(view, instant, target, put));
    }
    return new Change(metadata, removed, put);
  }

  private HoodieWriteStat writeRows(
      Timeline view, String instant, Optional<FileSlice> target, Map<Integer, String> put) {
    if (target.isEmpty()) {
      return world.text.writeBase(instant, "w" + instant, put);
    }
    String fileId = target.get().getFileId();
    Optional<FileSlice> latest =
        world.text.slices(view).stream()
            .filter(slice -> slice.getFileId().equals(fileId))
            .findFirst();
    if (view.metaClient().getTableType() == HoodieTableType.MERGE_ON_READ) {
      return world.text.writeLog(view, instant, latest.orElse(target.get()), put);
    }
    Map<Integer, String> rows =
        world.text.rows(
            view, latest.orElseThrow(() -> new HoodieException("no base file to merge with")));
    rows.putAll(put);
    return world.text.writeBase(instant, fileId, rows);
  }

  private boolean commit(
      GuardedTable table, Timeline view, Timeline now, HoodieInstant requested, Change change) {
    String instant = requested.requestedTime();
    if (!isStock()) {
      new WriteCheck(table).run(now, instant, change.metadata());
    } else if (now.pendingRollbackOf(instant).isPresent()) {
      throw new HoodieException("its heartbeat has expired");
    }
    for (HoodieInstant other : now.completed()) {
      if (!view.isCompleted(other.requestedTime())
          && !now.isCommittedPlan(other)
          && !Collections.disjoint(
              Timeline.touched(now.metadata(other)), Timeline.touched(change.metadata()))) {
        throw new HoodieWriteConflictException("two writers on one file group");
      }
    }
    world.complete(now, requested, change.metadata());
    world.oracle.keySet().removeAll(change.removed());
    world.oracle.putAll(change.put());
    return true;
  }
}
