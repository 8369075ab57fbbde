package io.giveway.spark.internal.admin;

import io.giveway.clustering.internal.planning.PartitionLayout;
import io.giveway.spark.internal.ingest.StreamerHealth;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Formats a table's status as lines of text. */
public final class StatusText {
  private static final int MAX_NAMES = 10;

  private final List<String> lines = new ArrayList<>();

  private StatusText() {}

  public static List<String> of(Status status) {
    StatusText text = new StatusText();
    text.lines.add(
        "%s (%s)".formatted(status.table(), status.enabled() ? "enabled" : "not enabled"));
    text.ifAny("Alerts", status.alerts().stream());
    text.ifAny("Streamer", Stream.ofNullable(status.streamer()).map(StatusText::streamer));
    text.section("Pending plans", status.pending().stream().flatMap(StatusText::plan).toList());
    text.section(
        "Recent plans",
        status.recent().stream()
            .map(
                end ->
                    "%s  %-9s  %s"
                        .formatted(end.plan(), end.outcome().replace('_', ' '), end.detail()))
            .toList());
    text.ifAny("Groups being prepared", status.preparing().stream().map(StatusText::group));
    text.ifAny(
        "Last pause of a writer",
        Stream.ofNullable(status.lastPause())
            .map(pause -> "%d ms, %d s ago".formatted(pause.pausedMs(), pause.ageSeconds())));
    text.section(
        "Small files (under " + FileUtils.byteCountToDisplaySize(status.smallFileLimit()) + ")",
        status.partitions().stream().map(StatusText::partition).toList());
    text.ifAny(
        "Starved files, which writes keep touching (to cluster them, use SparkCatchUpClusteringStrategy or SparkTakeTurnsStrategy)",
        status.starved().stream()
            .map(
                one ->
                    "%5d files for %d s  %s".formatted(one.files(), one.ageSeconds(), one.path())));
    text.ifAny(
        "Lock",
        Stream.ofNullable(status.lock())
            .map(
                lock -> "held by process %s for %d s".formatted(lock.holder(), lock.ageSeconds())));
    text.ifAny("Compaction", Stream.ofNullable(status.compaction()).map(StatusText::backlog));
    for (Status.WriterPartitions one : status.partitionCommit()) {
      text.section(
          "Partition commit of writer " + one.writer(),
          List.of(
              "watermark: " + Objects.requireNonNullElse(one.watermark(), "none"),
              "open: " + latest(one.open()),
              "committed: " + latest(one.committed()),
              "waiting for delivery: " + latest(one.waiting())));
    }
    return text.lines;
  }

  private static String streamer(StreamerHealth streamer) {
    return "%s: %s; lag %d, %d rows, %d rejects; last commit %s"
        .formatted(
            streamer.name(),
            streamer.state(),
            streamer.lag(),
            streamer.rows(),
            streamer.rejects(),
            streamer.lastCommitMs() == 0
                ? "never"
                : Instant.ofEpochMilli(streamer.lastCommitMs()).truncatedTo(ChronoUnit.SECONDS));
  }

  private static String partition(PartitionLayout partition) {
    return "%5d of %-5d  %s%s"
        .formatted(
            partition.smallFiles(),
            partition.files(),
            name(partition.path()),
            partition.overlap() == null ? "" : "  (overlap " + partition.overlap() + ")");
  }

  private static String group(Status.Preparing group) {
    return "%5d files, %s, %d rows behind, %s  %s"
        .formatted(
            group.files(),
            group.sorted() ? "sorted" : "being sorted",
            group.rowsBehind(),
            group.ownerAlive() ? "held by a job" : "left for the next job",
            name(group.path()));
  }

  private static String backlog(Status.Compaction backlog) {
    return "%d log files of %s; %s"
        .formatted(
            backlog.logFiles(),
            FileUtils.byteCountToDisplaySize(backlog.logBytes()),
            backlog.pending() == 0
                ? "none pending"
                : "%d pending, the oldest for %d s"
                    .formatted(backlog.pending(), backlog.oldestSeconds()));
  }

  private static String name(String partition) {
    return partition.isEmpty() ? "(no partition)" : partition;
  }

  private static String latest(List<String> partitions) {
    int omitted = Math.max(0, partitions.size() - MAX_NAMES);
    return partitions.isEmpty()
        ? "none"
        : String.join(", ", partitions.subList(omitted, partitions.size()))
            + (omitted == 0 ? "" : " and " + omitted + " before them");
  }

  private static Stream<String> plan(Status.Pending plan) {
    String owner =
        plan.owner() == null
            ? "no owner"
            : "%s owner %s".formatted(plan.ownerAlive() ? "live" : "dead", plan.owner());
    return Stream.concat(
        Stream.of(
            "%s  %-9s  %d s old, %d files, %s"
                .formatted(plan.plan(), plan.state(), plan.ageSeconds(), plan.files(), owner)),
        plan.markers().stream()
            .map(
                marker ->
                    "  marker "
                        + marker.name()
                        + (marker.write() == null ? "" : ", by write " + marker.write())));
  }

  private void ifAny(String title, Stream<String> items) {
    List<String> all = items.toList();
    if (!all.isEmpty()) {
      section(title, all);
    }
  }

  private void section(String title, List<String> items) {
    lines.add("");
    lines.add(title + (items.isEmpty() ? ": none" : ":"));
    items.forEach(item -> lines.add("  " + item));
  }
}
