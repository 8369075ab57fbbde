package io.giveway.clustering.model;

import io.giveway.clustering.internal.rewrite.Rewrite;
import io.giveway.clustering.internal.rewrite.RewrittenFiles;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hudi.avro.model.HoodieSliceInfo;

/** Writes a plan's rows into one file of text. */
record TextRewrite(
    World world,
    Plan plan,
    Supplier<Map<Integer, String>> rows,
    Function<Timeline, Optional<PlanOutcome>> objections)
    implements Rewrite {
  @Override
  public RewrittenFiles write() {
    return new RewrittenFiles(
        List.of(world.text.writeBase(plan.id(), "c" + plan.id(), rows.get())),
        Map.of(
            TextTable.PARTITION, plan.slices().stream().map(HoodieSliceInfo::getFileId).toList()),
        now -> false);
  }

  @Override
  public Optional<PlanOutcome> objection(Timeline now) {
    return objections.apply(now);
  }

  @Override
  public void cancel() {}

  @Override
  public boolean stop() {
    return true;
  }

  @Override
  public void close() {}
}
