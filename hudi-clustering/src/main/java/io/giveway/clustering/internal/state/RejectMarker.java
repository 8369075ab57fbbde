package io.giveway.clustering.internal.state;

import io.giveway.table.internal.timeline.Plan;
import java.util.List;
import java.util.Optional;

/**
 * A write's rejection of a plan.
 *
 * @param write the instant time of the write; empty if the file is empty or incomplete
 */
public record RejectMarker(String name, Optional<String> write, List<String> fileGroups) {
  public boolean isOfRunningPlan() {
    return name.endsWith(RejectMarkers.INFLIGHT);
  }

  public String describe() {
    return write
        .map(instant -> "write %s touched %s".formatted(instant, Plan.describe(fileGroups)))
        .orElse("reject marker " + name + " rejects it");
  }
}
