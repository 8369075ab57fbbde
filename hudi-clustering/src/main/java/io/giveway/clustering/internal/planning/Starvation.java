package io.giveway.clustering.internal.planning;

import io.giveway.clustering.internal.state.HotPartitions;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the starved files that the user should be told about. */
public final class Starvation {
  private Starvation() {}

  /** Returns those still hot that have another small file to merge with, oldest first. */
  public static List<HotPartitions.Entry> of(GuardedTable table, Timeline now) {
    List<HotPartitions.Entry> starved = table.backlog().starved(now);
    if (starved.isEmpty() || ConflictRisk.of(table, now).isNone()) {
      return List.of();
    }
    List<String> single =
        starved.stream()
            .filter(entry -> entry.files() == 1)
            .map(HotPartitions.Entry::partition)
            .toList();
    Set<String> mergeable =
        single.isEmpty()
            ? Set.of()
            : PartitionLayout.of(table, table.slices(now, single).values(), List.of()).stream()
                .filter(layout -> layout.smallFiles() > 1)
                .map(PartitionLayout::path)
                .collect(Collectors.toSet());
    return starved.stream()
        .filter(entry -> entry.files() > 1 || mergeable.contains(entry.partition()))
        .toList();
  }
}
