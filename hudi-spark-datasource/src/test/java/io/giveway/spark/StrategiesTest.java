package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.Conflict;
import io.giveway.clustering.Resolution;
import io.giveway.clustering.SparkCatchUpClusteringStrategy;
import io.giveway.clustering.SparkRejectClusteringStrategy;
import io.giveway.clustering.WriteRefusedException;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieClusteringUpdateException;
import org.apache.hudi.table.HoodieTable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Strategies other than the default: ours, users' and Hudi's. */
class StrategiesTest extends TableTestBase {
  /** Lets running plans win, and would let any plan commit. */
  @SuppressWarnings("rawtypes")
  public static final class Reckless<T> extends SparkRejectClusteringStrategy<T> {
    private static final long serialVersionUID = 1L;
    private static final List<String> VALIDATED = new CopyOnWriteArrayList<>();

    public Reckless(
        HoodieEngineContext context, HoodieTable table, Set<HoodieFileGroupId> planned) {
      super(context, table, planned);
    }

    @Override
    public Resolution resolve(Conflict conflict) {
      return conflict.running() ? Resolution.WRITE_FAILS : Resolution.CLUSTERING_GIVES_WAY;
    }

    @Override
    public void validateClustering(String plan) {
      VALIDATED.add(plan);
    }
  }

  /** Catches up, and notes the plans that it is asked about. */
  @SuppressWarnings("rawtypes")
  public static final class Watchful<T> extends SparkCatchUpClusteringStrategy<T> {
    private static final long serialVersionUID = 1L;
    private static final List<String> VALIDATED = new CopyOnWriteArrayList<>();

    public Watchful(
        HoodieEngineContext context, HoodieTable table, Set<HoodieFileGroupId> planned) {
      super(context, table, planned);
    }

    @Override
    public void validateClustering(String plan) {
      VALIDATED.add(plan);
      super.validateClustering(plan);
    }
  }

  @Test
  void usersSubclassOfCatchUpCatchesUp() {
    table
        .with(TestTable.STRATEGY_OPTION, Watchful.class.getName())
        .with(Options.TURN_PAUSE.key(), "9000")
        .loaded();
    CompletableFuture<String> write =
        steps.meanwhile(ProtocolStep.GROUP_PREPARED, () -> table.upsert(0, 100));

    table.write(Map.of(Options.INLINE.key(), "true", Options.INLINE_COMMITS.key(), "1"), 1);

    Steps.result(write);
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsOnly(1);
    assertThat(Watchful.VALIDATED).isNotEmpty();
    table.assertSound();
  }

  @Test
  void usersStrategyDecidesPerConflictAndTheGateStillGuardsIt() {
    table.with(TestTable.STRATEGY_OPTION, Reckless.class.getName()).loaded();
    String requested = table.schedule("a");
    String running = table.schedule("b");

    String write = table.upsert(0);
    CompletableFuture<String> refused =
        steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, () -> table.upsert(100));

    assertGaveWay(table.run(requested), write);
    assertKind(table.run(running), PlanOutcome.Kind.COMMITTED);
    assertThatThrownBy(() -> Steps.result(refused)).hasCauseInstanceOf(WriteRefusedException.class);
    assertThat(Reckless.VALIDATED).endsWith(requested, running, running);
    table.assertSound();
  }

  @Test
  void markerCountsWhateverTheStrategySays() {
    String id =
        table.with(TestTable.STRATEGY_OPTION, Reckless.class.getName()).loaded().schedule("a");
    Plan plan = table.guarded().timeline().plan(id).orElseThrow();
    table.guarded().markers().leave(plan, "20260301120005000", plan.fileGroups());

    assertGaveWay(table.run(id), "20260301120005000");
    table.assertSound();
  }

  @Test
  @Tag("smoke")
  void protectedPartitionFailsTheWriteAndOthersGiveWay() {
    table
        .with(TestTable.STRATEGY_OPTION, ClassNames.PROTECT)
        .with(Options.PROTECTED_PARTITIONS.key(), "x, a*")
        .loaded();
    String inA = table.schedule("a");
    String inB = table.schedule("b");

    assertThatThrownBy(() -> table.upsert(0, 100))
        .isInstanceOf(WriteRefusedException.class)
        .hasMessageContainingAll(inA, "file group a/", "purge_pending_instant");
    assertThatThrownBy(() -> table.write(Map.of(TestTable.OPERATION, "insert_overwrite"), 7))
        .isInstanceOf(WriteRefusedException.class);
    assertThatThrownBy(() -> table.write(Map.of(TestTable.OPERATION, "delete_partition"), 0))
        .isInstanceOf(WriteRefusedException.class);
    assertThat(table.markers()).isEmpty();
    String write = table.upsert(100);

    assertKind(table.run(inA), PlanOutcome.Kind.COMMITTED);
    assertGaveWay(table.run(inB), write);
    table.assertSound();
  }

  @Test
  void deadPlanProtectsNothing() {
    table
        .with(TestTable.STRATEGY_OPTION, ClassNames.PROTECT)
        .with(Options.PROTECTED_PARTITIONS.key(), "*")
        .loaded();
    table.age(".hoodie/timeline/" + table.schedule("a") + ".clustering.requested");
    dieAt(ProtocolStep.PLAN_REWRITTEN, table.schedule("b"));

    table.upsert(0, 100);

    table.assertSound();
  }

  @Test
  void hudisOwnStrategyStillFailsTheWrite() {
    table.without(TestTable.STRATEGY_OPTION).loaded();
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.scheduleClustering(Option.empty());
    }

    assertThatThrownBy(() -> table.upsert(0))
        .hasRootCauseInstanceOf(HoodieClusteringUpdateException.class);
    assertThat(steps.count(ProtocolStep.WRITE_BEGINS)).isZero();
    assertThat(table.files())
        .noneMatch(file -> file.contains(".giveway") || file.contains(".reject"));
  }
}
