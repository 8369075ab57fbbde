package io.giveway.clustering.model;

import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.clustering.internal.strategy.catchup.CatchUpRewrite;
import io.giveway.clustering.internal.strategy.catchup.Sources;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;

/**
 * A catch-up job on the real planner and runner, which tells changed slices as the real one does.
 * It asks for no turn, as no safety may rest on one.
 */
final class ModelCatchUp implements Runnable {
  private static final int TURNS = 3;

  private final World world;
  private final Scenario.Job job;
  private final Map<HoodieFileGroupId, Read> prepared = new HashMap<>();

  private record Read(PreparedGroup.Source source, Map<Integer, String> rows) {}

  ModelCatchUp(World world, Scenario.Job job) {
    this.world = world;
    this.job = job;
  }

  @Override
  public void run() {
    Timeline sorted = world.table.timeline();
    job.choose(world.text.slices(sorted)).forEach(slice -> read(sorted, slice));
    ProtocolStep.GROUP_PREPARED.reach("");
    for (int turn = 0; turn < TURNS; turn++) {
      Timeline now = world.table.timeline();
      List<FileSlice> slices =
          world.text.slices(now).stream()
              .filter(slice -> prepared.containsKey(slice.getFileGroupId()))
              .toList();
      if (slices.isEmpty() || slices.size() < prepared.size() || takeTurn(now, slices)) {
        return;
      }
      Actor.current().orElseThrow().yieldAt(Optional.empty(), true);
    }
  }

  private void read(Timeline view, FileSlice slice) {
    prepared.put(
        slice.getFileGroupId(),
        new Read(Sources.describe(view, slice), world.text.rows(view, slice)));
  }

  /** Whether its plan has committed. */
  private boolean takeTurn(Timeline now, List<FileSlice> slices) {
    List<FileSlice> changed =
        slices.stream()
            .filter(
                slice ->
                    !Sources.describe(now, slice)
                        .equals(prepared.get(slice.getFileGroupId()).source()))
            .toList();
    changed.forEach(slice -> read(now, slice));
    Map<Integer, String> rows = new TreeMap<>();
    prepared.values().forEach(read -> rows.putAll(read.rows()));
    PlanRunner runner =
        ModelJob.runner(
            world,
            plan ->
                new TextRewrite(
                    world, plan, () -> rows, at -> CatchUpRewrite.objection(plan.id(), now, at)));
    Optional<String> committed =
        new Planner(world.table)
            .requestAlone(ModelJob.planOf(slices), now)
            .filter(plan -> runner.run(plan).kind() == PlanOutcome.Kind.COMMITTED);
    committed.ifPresent(plan -> world.caughtUp(plan, !changed.isEmpty()));
    return committed.isPresent();
  }
}
