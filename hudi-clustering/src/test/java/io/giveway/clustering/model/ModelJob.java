package io.giveway.clustering.model;

import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.rewrite.Rewrite;
import io.giveway.clustering.internal.rewrite.RewrittenFiles;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.storage.StoragePath;

/** A clustering job on the real planner and runner. Only its rewrite is the model's. */
final class ModelJob implements Runnable {
  private final World world;
  private final Scenario.Job job;

  ModelJob(World world, Scenario.Job job) {
    this.world = world;
    this.job = job;
  }

  @Override
  public void run() {
    GuardedTable table = world.table;
    Timeline drafted = table.timeline();
    Planner planner = new Planner(table);
    HoodieClusteringPlan draft = planOf(job.choose(world.text.slices(drafted)));
    List<String> plans =
        switch (job.planning()) {
          case GIVEWAY -> planner.request(draft, drafted);
          case STOCK -> {
            ProtocolStep.PLAN_DRAFTED.reach("");
            yield planner.request(draft, table.timeline());
          }
          case NONE -> drafted.plans().stream().map(Plan::id).toList();
          case CATCH_UP -> throw new IllegalArgumentException("That job is a ModelCatchUp");
        };
    plans.forEach(
        runner(
                world,
                plan -> new TextRewrite(world, plan, () -> rows(plan), now -> Optional.empty()))
            ::run);
  }

  private static void commit(Timeline now, String plan, RewrittenFiles files) {
    ClusteringUtils.transitionClusteringOrReplaceInflightToComplete(
        false,
        now.find(plan).orElseThrow(),
        files.toCommit(),
        now.metaClient().getActiveTimeline(),
        done -> {});
  }

  static PlanRunner runner(World world, Function<Plan, Rewrite> rewrites) {
    return new PlanRunner(world.table, rewrites, () -> ModelJob::commit, write -> {});
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // Hudi takes an array of lists.
  static HoodieClusteringPlan planOf(List<FileSlice> chosen) {
    HoodieClusteringPlan plan =
        ClusteringUtils.createClusteringPlan(
            "model", Map.of(), chosen.isEmpty() ? new List[0] : new List[] {chosen}, Map.of());
    plan.getInputGroups().forEach(group -> group.setNumOutputFileGroups(1));
    return plan;
  }

  private Map<Integer, String> rows(Plan plan) {
    Timeline view = world.table.timeline();
    Map<Integer, String> rows = new TreeMap<>();
    for (HoodieSliceInfo slice : plan.slices()) {
      List<String> files = new ArrayList<>(slice.getDeltaFilePaths());
      Collections.sort(files);
      files.add(0, new StoragePath(slice.getDataFilePath()).getName());
      rows.putAll(world.text.rows(view, files, plan.id()));
    }
    return rows;
  }
}
