package io.giveway.spark.internal.read;

import io.giveway.table.internal.adapter.scan.IncrementalScans;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hudi.MergeOnReadIncrementalRelationV2;
import org.apache.hudi.common.table.read.IncrementalQueryAnalyzer.QueryContext;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/**
 * Keeps an incremental query from dropping files of its own commits. Hudi picks the commits by when
 * they completed, and then slices their files as of when the last of them was requested.
 *
 * <ul>
 *   <li>A plan that was requested before that time and completed after the range hides the files
 *       that it replaced, but its output is not in the range. So such replace commits are ignored.
 *   <li>A log file that completed after a pending compaction was requested is in that compaction's
 *       slice, which may be later. So the files are sliced as of that compaction.
 * </ul>
 */
final class RangeSlices {
  private RangeSlices() {}

  static void correct(MergeOnReadIncrementalRelationV2 relation) {
    QueryContext range = relation.queryContext();
    if (range.isEmpty()) {
      return;
    }
    String end = end(range.getInstants());
    HoodieTimeline all = range.getActiveTimeline();
    HoodieTimeline visible =
        all.filter(
            instant ->
                !instant.getAction().equals(HoodieTimeline.REPLACE_COMMIT_ACTION)
                    || (instant.isCompleted() && instant.getCompletionTime().compareTo(end) <= 0));
    List<HoodieInstant> instants = new ArrayList<>(range.getInstants());
    all.filterPendingCompactionTimeline()
        .findInstantsAfter(range.getLastInstant())
        .lastInstant()
        .ifPresent(instants::add);
    IncrementalScans.sliceOn(relation, visible, instants);
  }

  /** Returns the latest completion time of the commits. */
  static String end(List<HoodieInstant> commits) {
    return commits.stream()
        .map(HoodieInstant::getCompletionTime)
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }
}
