package io.giveway.bench;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.common.model.HoodieFileGroupId;

/** What a trial of catch-up measures beyond its stream's own metrics. */
final class CatchUpFigures {
  static final String CLUSTERED = "startingFilesClustered";
  static final String IN_VAIN = "plansInVain";
  static final String RANGE_AT_END = "rangeFilesAtEnd";
  static final String RANGE_AT_REST = "rangeFilesAtRest";

  private final GuardedTable table;
  private final Set<HoodieFileGroupId> starting;

  /** Records the table's files. Call it before the first batch. */
  CatchUpFigures(GuardedTable table) {
    this.table = table;
    this.starting = live();
  }

  /** Returns the figures, as shares from 0 to 1. Call it just after the last batch. */
  Map<String, String> atEnd() {
    Set<HoodieFileGroupId> live = live();
    double inVain =
        table.history().plans().stream()
            .flatMap(plan -> table.history().find(plan).stream())
            .mapToInt(end -> end.kind() == PlanOutcome.Kind.COMMITTED ? 0 : 1)
            .average()
            .orElse(Double.NaN);
    return Map.of(
        CLUSTERED,
        String.valueOf(
            starting.stream().filter(id -> !live.contains(id)).count() / (double) starting.size()),
        IN_VAIN,
        String.valueOf(inVain));
  }

  private Set<HoodieFileGroupId> live() {
    Timeline now = table.timeline();
    return table.slices(now, table.partitions(now)).keySet();
  }
}
