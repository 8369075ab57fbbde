package io.giveway.clustering.internal.table;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Strategies;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.state.ClusteredFiles;
import io.giveway.clustering.internal.state.HotPartitions;
import io.giveway.clustering.internal.state.PlanHistory;
import io.giveway.clustering.internal.state.PlanOwners;
import io.giveway.clustering.internal.state.PreparedGroups;
import io.giveway.clustering.internal.state.RejectMarkers;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.config.HoodieWriteConfig;

/** A table with the files of Giveway's protocol: reject markers, owners of plans and so on. */
public final class GuardedTable extends HudiTable {
  /** Creates the table with the configuration of a running write. */
  public GuardedTable(HoodieEngineContext context, HoodieWriteConfig config) {
    super(context, config);
  }

  /** Opens the table as it is now, set up for clustering, compaction and rollbacks. */
  public static GuardedTable open(HoodieEngineContext context, TableSetup setup) {
    return new GuardedTable(context, ServiceConfig.build(context, setup));
  }

  /** Like {@link #open}, but returns empty if the table does not exist yet. */
  public static Optional<GuardedTable> find(HoodieEngineContext context, TableSetup setup) {
    return TableProperties.of(context, setup.path()).read().map(unused -> open(context, setup));
  }

  public RejectMarkers markers() {
    return new RejectMarkers(folder(".hoodie/.tmp"));
  }

  public PlanOwners owners() {
    return new PlanOwners(
        folder(TableLock.FOLDER + "/owners"), settings().heartbeatTimeout(), this::now);
  }

  public PlanHistory history() {
    return new PlanHistory(folder(TableLock.FOLDER + "/history"));
  }

  public ClusteredFiles clustered() {
    return new ClusteredFiles(folder(TableLock.FOLDER + "/clustered"));
  }

  public PreparedGroups prepared() {
    return new PreparedGroups(folder(TableLock.FOLDER), this::now);
  }

  public HotPartitions backlog() {
    return new HotPartitions(folder(TableLock.FOLDER), settings().get(Options.STARVED_COMMITS));
  }

  /** A new instance of the class that the strategy option names. */
  public ConflictHooks hooks(Timeline timeline) {
    Set<HoodieFileGroupId> planned = new HashSet<>();
    timeline.plans().forEach(plan -> planned.addAll(plan.fileGroups()));
    return (ConflictHooks) Strategies.build(hudi(timeline), planned);
  }

  /** Whether a plan has waited for a job so long that it counts as dead. */
  public boolean isOverdue(Timeline now, Plan plan) {
    return now().isAfter(now.requestedAt(plan.instant()).plus(settings().get(Options.PLAN_AGE)));
  }
}
