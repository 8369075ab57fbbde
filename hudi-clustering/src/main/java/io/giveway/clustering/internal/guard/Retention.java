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
 * Keeps plans from using up a table's history. Hudi's cleaner and archiver count commits, and a
 * round makes one for each plan where Hudi's clustering makes one in all. So a client's limits are
 * raised by the number of plans among the commits that they keep.
 */
final class Retention {
  private final HoodieWriteConfig config;
  private final int retained;
  private final int minKept;
  private final int maxKept;

  private Retention(HoodieWriteConfig config) {
    this.config = config;
    this.retained = config.getCleanerCommitsRetained();
    this.minKept = config.getMinCommitsToKeep();
    this.maxKept = config.getMaxCommitsToKeep();
  }

  /** Raises a new client's limits: async cleaning and that of a procedure wait for no commit. */
  static Retention start(BaseHoodieClient client) {
    Retention retention = new Retention(client.getConfig());
    GuardedTable table = new GuardedTable(client.getEngineContext(), client.getConfig());
    try {
      retention.extend(table.timeline(), 0);
    } catch (HoodieIOException archivedMeanwhile) {
      retention.extend(table.timeline(), 0);
    }
    return retention;
  }

  /** Sets the client's limits for that timeline, and a number of commits that are about to come. */
  void extend(Timeline now, int coming) {
    int plans = plansAmong(now, retained - coming);
    HoodieTimeline cleans =
        now.metaClient().getActiveTimeline().getCleanerTimeline().filterCompletedInstants();
    cleans = cleans.filter(Predicate.not(cleans::isEmpty));
    if (plans > 0 && !cleans.empty()) {
      // Time travel goes by the latest clean, which must not promise what an earlier one deleted.
      plans = Math.max(0, Math.min(plans, uncleaned(now, cleans) + coming - retained));
    }
    set(HoodieCleanConfig.CLEANER_COMMITS_RETAINED, retained + plans);
    set(HoodieArchivalConfig.MIN_COMMITS_TO_KEEP, minKept + plansAmong(now, minKept - coming));
    set(HoodieArchivalConfig.MAX_COMMITS_TO_KEEP, maxKept + plansAmong(now, maxKept - coming));
  }

  /** The plans after the latest so many other commits began. Pending ones may commit any time. */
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

  /** How many commits the latest clean has kept, or have come since. */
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
