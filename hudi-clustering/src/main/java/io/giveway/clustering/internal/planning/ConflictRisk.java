package io.giveway.clustering.internal.planning;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/** Estimates from the latest writes how likely a file group is to be written before a plan ends. */
public final class ConflictRisk {
  /** For a table that nobody is writing. */
  public static final ConflictRisk NONE = new ConflictRisk(List.of(), Instant.EPOCH);

  private static final int MAX_WRITES = 16;
  private static final int MIN_WRITES = 3;

  /** The weight of a write relative to the next newer write. */
  private static final double FADING = 0.85;

  /** For a new file: how many writes' worth of weight its partition's update rate gets. */
  private static final double PRIOR = 0.3;

  /**
   * One write.
   *
   * @param rejecting whether a plan gave way to it
   */
  record Write(
      Instant began,
      Instant ended,
      Set<HoodieFileGroupId> updated,
      Set<HoodieFileGroupId> created,
      boolean rejecting) {}

  /** The newest first. */
  private final List<Write> writes;

  private final Instant quietAt;
  private final double gapMillis;
  private final double busyShare;
  private final Map<String, Double> partitions = new HashMap<>();

  ConflictRisk(List<Write> writes, Instant quietAt) {
    this.writes = writes;
    this.quietAt = quietAt;
    this.gapMillis = Math.max(1, usualGap(writes).toMillis());
    this.busyShare =
        Math.min(
            1,
            median(writes.stream().map(write -> Duration.between(write.began(), write.ended())))
                    .toMillis()
                / gapMillis);
    double weight = 1;
    double all = (1 - Math.pow(FADING, writes.size())) / (1 - FADING);
    for (Write write : writes) {
      double share = weight / all;
      write.updated().stream()
          .map(HoodieFileGroupId::getPartitionPath)
          .distinct()
          .forEach(partition -> partitions.merge(partition, share, Double::sum));
      weight *= FADING;
    }
  }

  /** Returns the table's risk, or {@link #NONE} if it has had too few writes or has gone quiet. */
  public static ConflictRisk of(GuardedTable table, Timeline now) {
    Set<String> rejecting =
        table.history().plans().stream()
            .limit(MAX_WRITES)
            .flatMap(plan -> table.history().find(plan).flatMap(PlanOutcome::write).stream())
            .collect(Collectors.toSet());
    List<Write> writes = new ArrayList<>();
    List<HoodieInstant> completed = now.completed();
    for (int i = completed.size() - 1; i >= 0 && writes.size() < MAX_WRITES; i--) {
      HoodieInstant instant = completed.get(i);
      HoodieCommitMetadata commit = now.metadata(instant);

      if (!Timeline.isTableService(commit) && !commit.getWriteStats().isEmpty()) {
        Set<HoodieFileGroupId> created = Timeline.created(commit);
        Set<HoodieFileGroupId> updated = Timeline.touched(commit);
        updated.removeAll(created);
        writes.add(
            new Write(
                now.requestedAt(instant),
                now.writtenAt(instant),
                updated,
                created,
                rejecting.contains(instant.requestedTime())));
      }
    }
    if (writes.size() < MIN_WRITES) {
      return NONE;
    }
    Duration silence =
        Collections.max(
            List.of(table.settings().get(Options.QUIET), usualGap(writes).multipliedBy(3)));
    Instant quietAt = writes.get(0).ended().plus(silence);
    return table.now().isBefore(quietAt) ? new ConflictRisk(writes, quietAt) : NONE;
  }

  public boolean isNone() {
    return writes.isEmpty();
  }

  /** Returns when the table will count as quiet, unless another write comes. */
  public Instant quietAt() {
    return quietAt;
  }

  /** Returns the chance that a write touches the group during a plan of this duration. */
  double risk(HoodieFileGroupId group, Duration plan) {
    return Math.min(1, chance(group) * (busyShare + plan.toMillis() / gapMillis));
  }

  /** The chance that one write touches the group. */
  private double chance(HoodieFileGroupId group) {
    double weight = 1;
    double seen = 0;
    double hits = 0;
    int count = 0;
    boolean young = false;
    for (int i = 0; i < writes.size() && !young; i++, weight *= FADING) {
      Write write = writes.get(i);
      young = write.created().contains(group);
      seen += young ? 0 : weight;
      if (write.updated().contains(group)) {
        // Back off: a write that made a plan give way counts three times.
        hits += write.rejecting() ? 3 * weight : weight;
        count++;
      }
    }
    if (count == 1 && seen > 2) {
      hits /= 2; // One hit in several writes is a late row, not a trend.
    }
    double prior =
        young ? partitions.getOrDefault(group.getPartitionPath(), 0.0) * Math.pow(0.5, seen) : 0;
    return Math.min(1, (hits + PRIOR * prior) / (seen + PRIOR));
  }

  private static Duration usualGap(List<Write> writes) {
    return median(
        IntStream.range(1, writes.size())
            .mapToObj(i -> Duration.between(writes.get(i).began(), writes.get(i - 1).began())));
  }

  private static Duration median(Stream<Duration> durations) {
    List<Duration> sorted = durations.sorted().toList();
    return sorted.isEmpty() ? Duration.ZERO : sorted.get((sorted.size() - 1) / 2);
  }
}
