package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/**
 * Lets only the latest commit be rolled back, since later files may hold its rows. Hudi checks this
 * only under eager cleaning, which Giveway turns off.
 */
record RollbackOrder(String commit) {
  /** Throws if a later commit exists, or a later write is under way. */
  void requireLatest(Timeline now) {
    refuse(Stream.concat(now.completed().stream(), now.pendingWrites().stream()));
  }

  /** Throws if a later commit exists. Ignores pending writes, as the command's fence is one. */
  void requireStillLatest(Timeline now) {
    refuse(now.completed().stream());
  }

  private void refuse(Stream<HoodieInstant> instants) {
    List<String> later =
        instants
            .map(HoodieInstant::requestedTime)
            .filter(time -> time.compareTo(commit) > 0)
            .sorted(Comparator.reverseOrder())
            .toList();
    if (!later.isEmpty()) { // guard: rollback-order
      throw new GivewayException(
          "Commit %s was not rolled back, because later writes, plans or compactions may hold its rows. Roll those back first, in this order: %s. Or use rollback_to_savepoint."
              .formatted(commit, String.join(", ", later)));
    }
  }
}
