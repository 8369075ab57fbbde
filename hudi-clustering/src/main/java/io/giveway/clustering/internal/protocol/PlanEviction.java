package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hudi.common.model.HoodieFileGroupId;

/** Removes pending plans for writes that cannot run concurrently with a plan. */
public record PlanEviction(GuardedTable table) {
  /**
   * Rejects the plans of the partitions, and returns when they are gone. A live owner removes its
   * plan itself. No new plan is scheduled as long as the write is a pending replace commit.
   */
  public void evict(String write, Predicate<String> partitions) {
    Predicate<HoodieFileGroupId> touched = group -> partitions.test(group.getPartitionPath());
    while (true) {
      List<String> running = table.locked(now -> rejectAndRemove(now, write, touched));
      if (running.isEmpty()) {
        return;
      }
      do {
        ProtocolStep.WRITE_EVICTING.pause(write);
      } while (running.stream().anyMatch(this::isLeaving));
    }
  }

  private boolean isLeaving(String plan) {
    return table.owners().isAlive(plan) && table.markers().find(plan).isPresent();
  }

  private List<String> rejectAndRemove(
      Timeline now, String write, Predicate<HoodieFileGroupId> touched) {
    new PlanConflicts(table, () -> table.hooks(now)).settle(now, write, touched);
    List<String> running = new ArrayList<>();
    for (Plan plan : now.plans()) {
      if (plan.overlap(touched).isEmpty()) {
        continue;
      }
      if (table.owners().isAlive(plan.id())) {
        running.add(plan.id());
      } else {
        new Rollbacks(table)
            .removePlan(now, plan, PlanOutcome.gaveWay(plan.id(), write, "deletes its files"));
      }
    }
    return running;
  }
}
