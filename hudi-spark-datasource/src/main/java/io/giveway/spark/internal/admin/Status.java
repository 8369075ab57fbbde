package io.giveway.spark.internal.admin;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.PartitionLayout;
import io.giveway.clustering.internal.planning.Starvation;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOwners;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.TurnFile;
import io.giveway.spark.internal.ingest.StreamerHealth;
import io.giveway.spark.internal.ingest.TableOutput;
import io.giveway.spark.internal.partition.PartitionState;
import io.giveway.spark.internal.write.WriterState;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Json;
import java.io.FileNotFoundException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.jspecify.annotations.Nullable;

/** The report of the {@code status} command. The component names are JSON fields, and so API. */
public record Status(
    int version,
    String table,
    boolean enabled,
    List<Pending> pending,
    List<Recent> recent,
    long smallFileLimit,
    List<PartitionLayout> partitions,
    List<Starved> starved,
    List<WriterPartitions> partitionCommit,
    List<String> sortColumns,
    List<Preparing> preparing,
    @Nullable Pause lastPause,
    @Nullable Lock lock,
    @Nullable Compaction compaction,
    @Nullable StreamerHealth streamer,
    List<String> alerts) {
  /** A partition whose files need clustering and have waited too long for it. */
  public record Starved(String path, int files, long ageSeconds) {}

  /** The state of partition commit for one writer. */
  public record WriterPartitions(
      String writer,
      @Nullable String watermark,
      List<String> open,
      List<String> committed,
      List<String> waiting,
      long waitingSeconds) {}

  /** A plan that has not ended. */
  public record Pending(
      String plan,
      String state,
      long ageSeconds,
      int files,
      @Nullable String owner,
      boolean ownerAlive,
      List<Rejection> markers) {}

  /** A reject marker. */
  public record Rejection(String name, @Nullable String write, List<String> fileGroups) {}

  /** A plan that has ended. */
  public record Recent(String plan, String outcome, @Nullable String write, String detail) {}

  /** A prepared group of the catch-up strategy. */
  public record Preparing(
      String path, int files, boolean sorted, boolean ownerAlive, long rowsBehind) {}

  /** How long a write has waited for a turn. */
  public record Pause(long pausedMs, long ageSeconds) {}

  /** The process that holds the table lock. */
  public record Lock(String holder, long ageSeconds) {}

  /** The backlog of compaction. */
  public record Compaction(int pending, long oldestSeconds, long logFiles, long logBytes) {}

  private static final int MAX_RECENT = 20;

  private static final int MAX_READS = 5;

  /** Reads the table's status. Takes no lock, and writes nothing. */
  public static Status of(HoodieEngineContext context, TableSetup setup) {
    for (int tries = 1; ; tries++) {
      try {
        return read(GuardedTable.open(context, setup));
      } catch (RuntimeException e) {
        // Without the lock, a rollback or archival can remove a file that was listed.
        if (tries == MAX_READS || Failures.find(e, FileNotFoundException.class).isEmpty()) {
          throw e;
        }
      }
    }
  }

  public String json() {
    return Json.versioned(this).toPrettyString();
  }

  private static Status read(GuardedTable table) {
    Timeline now = table.timeline();
    Collection<FileSlice> slices = table.slices(now, table.partitions(now)).values();
    List<String> sortBy = PartitionLayout.sortColumns(table, now);
    Status status =
        new Status(
            1,
            table.config().getBasePath(),
            Enablement.isEnabled(table.settings()),
            now.plans().stream().map(plan -> pending(table, now, plan)).toList(),
            recent(table, now),
            table.config().getClusteringSmallFileLimit(),
            PartitionLayout.of(table, slices, sortBy),
            Starvation.of(table, now).stream()
                .map(entry -> new Starved(entry.partition(), entry.files(), age(entry.since())))
                .toList(),
            table.writers().stream()
                .flatMap(writer -> writerPartitions(table, now, writer).stream())
                .toList(),
            sortBy,
            table.prepared().all().stream()
                .map(
                    group ->
                        new Preparing(
                            group.partition(),
                            group.sources().size(),
                            !group.files().isEmpty(),
                            table.prepared().hasOwner(group.id()),
                            group.behind(now).sum()))
                .toList(),
            new TurnFile(table)
                .lastPause()
                .map(pause -> new Pause(pause.pausedMs(), age(Instant.ofEpochMilli(pause.atMs()))))
                .orElse(null),
            table
                .defaultLock()
                .flatMap(TableLock::holder)
                .map(hold -> new Lock(hold.process(), age(Instant.ofEpochMilli(hold.sinceMs()))))
                .orElse(null),
            compaction(now, slices),
            StreamerHealth.read(table.storage(), table.config().getBasePath()).orElse(null),
            new ArrayList<>());
    status.alerts().addAll(Alerts.of(status, table, now));
    return status;
  }

  static long age(Instant since) {
    return Math.max(0, Duration.between(since, Instant.now()).toSeconds());
  }

  private static @Nullable Compaction compaction(Timeline now, Collection<FileSlice> slices) {
    if (now.metaClient().getTableType() != HoodieTableType.MERGE_ON_READ) {
      return null;
    }
    List<HoodieInstant> pending =
        now.metaClient().getActiveTimeline().filterPendingCompactionTimeline().getInstants();
    LongSummaryStatistics logs =
        slices.stream()
            .flatMap(FileSlice::getLogFiles)
            .mapToLong(log -> Math.max(0, log.getFileSize()))
            .summaryStatistics();
    return new Compaction(
        pending.size(),
        pending.isEmpty() ? 0 : age(now.requestedAt(pending.get(0))),
        logs.getCount(),
        logs.getSum());
  }

  private static Optional<WriterPartitions> writerPartitions(
      GuardedTable table, Timeline now, String writer) {
    String delivered = table.writerLog(writer).note(TableOutput.DELIVERED).path("id").asText();
    return Optional.ofNullable(new WriterState(writer).read(table, now).get(PartitionState.KEY))
        .map(PartitionState::parse)
        .map(
            state ->
                new WriterPartitions(
                    writer,
                    state.watermark().map(Instant::toString).orElse(null),
                    state.open(),
                    state.committed(),
                    state.eventsAfter(delivered).stream()
                        .map(PartitionState.Event::partition)
                        .toList(),
                    state.eventsAfter(delivered).stream()
                        .mapToLong(event -> age(Instant.ofEpochMilli(event.at())))
                        .max()
                        .orElse(0)));
  }

  private static Pending pending(GuardedTable table, Timeline now, Plan plan) {
    Optional<PlanOwners.Owner> owner = table.owners().find(plan.id());
    return new Pending(
        plan.id(),
        plan.isInflight() ? "inflight" : "requested",
        age(now.requestedAt(plan.instant())),
        plan.slices().size(),
        owner.map(PlanOwners.Owner::name).orElse(null),
        owner.filter(PlanOwners.Owner::alive).isPresent(),
        table.markers().of(plan.id()).stream()
            .map(
                marker ->
                    new Rejection(marker.name(), marker.write().orElse(null), marker.fileGroups()))
            .toList());
  }

  private static List<Recent> recent(GuardedTable table, Timeline now) {
    return Stream.concat(
            table.history().plans().stream(),
            now.completed().stream().filter(now::isCommittedPlan).map(HoodieInstant::requestedTime))
        .distinct()
        .filter(id -> now.plan(id).isEmpty())
        .sorted(Comparator.reverseOrder())
        .limit(MAX_RECENT)
        .flatMap(
            id ->
                now.isCompleted(id)
                    ? Stream.of(Rollbacks.committed(now, id))
                    : table.history().find(id).stream())
        .map(
            end ->
                new Recent(end.plan(), end.kind().label(), end.write().orElse(null), end.detail()))
        .toList();
  }
}
