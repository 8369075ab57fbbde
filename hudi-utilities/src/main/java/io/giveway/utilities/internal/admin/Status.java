package io.giveway.utilities.internal.admin;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Owners;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.clustering.internal.table.Rollbacks;
import io.giveway.clustering.internal.table.Timeline;
import io.giveway.spark.internal.ingest.TableOutput;
import io.giveway.spark.internal.partition.PartitionState;
import io.giveway.spark.internal.write.WriterState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.jspecify.annotations.Nullable;

/** What {@code status} reports. The components' names are those of its JSON, and so are API. */
record Status(
    int version,
    String table,
    boolean enabled,
    List<Pending> pending,
    List<Recent> recent,
    long smallFileLimit,
    List<Partition> partitions,
    List<Starved> starved,
    List<Announcing> partitionCommit) {
  record Starved(String path, int files, long ageSeconds) {}

  record Announcing(
      String writer,
      @Nullable String watermark,
      List<String> open,
      List<String> committed,
      List<String> waiting) {}

  record Pending(
      String plan,
      String state,
      long ageSeconds,
      int files,
      @Nullable String owner,
      boolean ownerAlive,
      List<Rejection> markers) {}

  record Rejection(String name, @Nullable String write, List<String> fileGroups) {}

  record Recent(String plan, String outcome, @Nullable String write, String detail) {}

  record Partition(String path, int files, long smallFiles) {}

  private static final int MOST_RECENT = 20;

  /** Takes no lock, and writes nothing. */
  static Status of(GuardedTable table) {
    Timeline now = table.timeline();
    long limit = table.config().getClusteringSmallFileLimit();
    return new Status(
        1,
        table.config().getBasePath(),
        Enablement.isEnabled(table.settings()),
        now.plans().stream().map(plan -> pending(table, now, plan)).toList(),
        recent(table, now),
        limit,
        partitions(table, now, limit),
        table.backlog().starved(now).stream()
            .map(
                entry ->
                    new Starved(
                        entry.partition(),
                        entry.files(),
                        Math.max(0, Duration.between(entry.since(), Instant.now()).toSeconds())))
            .toList(),
        table.writers().stream()
            .flatMap(writer -> announcing(table, now, writer).stream())
            .toList());
  }

  private static Optional<Announcing> announcing(GuardedTable table, Timeline now, String writer) {
    String delivered = table.writerLog(writer).note(TableOutput.DELIVERED).path("id").asText();
    return Optional.ofNullable(new WriterState(writer).read(table, now).get(PartitionState.KEY))
        .map(PartitionState::parse)
        .map(
            state ->
                new Announcing(
                    writer,
                    state.watermark().map(Instant::toString).orElse(null),
                    List.copyOf(state.open().keySet()),
                    state.committed(),
                    state.eventsAfter(delivered).stream()
                        .map(PartitionState.Event::partition)
                        .toList()));
  }

  private static Pending pending(GuardedTable table, Timeline now, Plan plan) {
    Optional<Owners.Owner> owner = table.owners().find(plan.id());
    return new Pending(
        plan.id(),
        plan.isInflight() ? "inflight" : "requested",
        Math.max(0, Duration.between(now.requestedAt(plan.instant()), Instant.now()).toSeconds()),
        plan.slices().size(),
        owner.map(Owners.Owner::name).orElse(null),
        owner.filter(Owners.Owner::alive).isPresent(),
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
        .limit(MOST_RECENT)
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

  private static List<Partition> partitions(GuardedTable table, Timeline now, long limit) {

    Map<String, List<Long>> sizes = new TreeMap<>();
    table
        .slices(now, table.partitions(now))
        .forEach(
            (group, slice) ->
                sizes
                    .computeIfAbsent(group.getPartitionPath(), path -> new ArrayList<>())
                    .add(slice.getBaseFile().map(HoodieBaseFile::getFileSize).orElse(0L)));
    return sizes.entrySet().stream()
        .map(
            entry ->
                new Partition(
                    entry.getKey(),
                    entry.getValue().size(),
                    entry.getValue().stream().filter(size -> size < limit).count()))
        .toList();
  }
}
