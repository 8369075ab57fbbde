package io.giveway.clustering.internal.guard;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieIOException;

/**
 * Keeps plans from shortening a table's history. Hudi's cleaner and archiver count commits, and a
 * round makes one commit per plan where stock Hudi makes one in total. So this class raises a
 * client's limits by the number of plans among the retained commits.
 */
record Retention(HoodieWriteConfig config, int retained, int minKept, int maxKept) {
  /** Raises a new client's limits at once: async cleaning and procedures do not commit first. */
  static Retention start(BaseHoodieClient client) {
    HoodieWriteConfig config = client.getConfig();
    Retention retention =
        new Retention(
            config,
            config.getCleanerCommitsRetained(),
            config.getMinCommitsToKeep(),
            config.getMaxCommitsToKeep());
    GuardedTable table = new GuardedTable(client.getEngineContext(), config);
    try {
      retention.extend(table.timeline(), 0);
    } catch (HoodieIOException archivedMeanwhile) {
      retention.extend(table.timeline(), 0);
    }
    return retention;
  }

  /** Sets the client's limits for the timeline plus {@code coming} commits about to be made. */
  void extend(Timeline now, int coming) {
    int plans = plansAmong(now, retained - coming);
    HoodieTimeline cleans =
        now.metaClient().getActiveTimeline().getCleanerTimeline().filterCompletedInstants();
    cleans = cleans.filter(Predicate.not(cleans::isEmpty));
    if (plans > 0 && !cleans.empty()) {
      // Time travel trusts the latest clean, which must not claim to retain deleted commits.
      plans = Math.max(0, Math.min(plans, uncleaned(now, cleans) + coming - retained));
    }
    set(HoodieCleanConfig.CLEANER_COMMITS_RETAINED, retained + plans);
    set(HoodieArchivalConfig.MIN_COMMITS_TO_KEEP, minKept + plansAmong(now, minKept - coming));
    set(HoodieArchivalConfig.MAX_COMMITS_TO_KEEP, maxKept + plansAmong(now, maxKept - coming));
  }

  /**
   * Counts the plans since the last {@code commits} other commits began, and the pending plans,
   * which may commit at any time.
   */
  private static int plansAmong(Timeline now, int commits) {
    List<HoodieInstant> completed = now.completed();
    int plans = now.plans().size();
    for (int i = completed.size() - 1, others = 0; i >= 0 && others < commits; i--) {
      if (now.isCommittedPlan(completed.get(i))) {
        plans++;
      } else {
        others++;
      }
    }
    return plans;
  }

  /** Counts the commits that the latest clean retained, and those made since. */
  private static int uncleaned(Timeline now, HoodieTimeline cleans) {
    try {
      String earliest =
          cleans.readCleanMetadata(cleans.lastInstant().get()).getEarliestCommitToRetain();
      return (int)
          now.completed().stream()
              .filter(commit -> earliest == null || commit.requestedTime().compareTo(earliest) >= 0)
              .count();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read the latest clean", e);
    }
  }

  private void set(ConfigProperty<?> option, int value) {
    config.setValue(option, String.valueOf(value));
  }
}
