package io.giveway.clustering.internal.planning;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.runtime.Threshold;
import io.giveway.testing.Thresholds;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a round takes from a draft, going by the heat of its files. */
class GroupSelectorTest {
  private static final Duration GAP = Duration.ofSeconds(10);
  private static final long SMALL = 1 << 20;

  @RegisterExtension private final Thresholds thresholds = new Thresholds();

  @Test
  void hotFilesAreLeftOutEvenInsideAHotPartition() {
    GroupSelector selection =
        select(
            PlanningBudget.beside(heat(8, "a1")),
            Set.of(),
            group("a1", "a2", "a3"),
            group("b1", "b2", "b3", "b4"));
    assertThat(files(selection)).containsExactly("b1 b2 b3 b4", "a2 a3");
    assertThat(selection.hot()).isEqualTo(Map.of("a", List.of("a1")));
    assertThat(selection.unfinished()).contains("a");
  }

  @Test
  void oneLateRowIsNoTrendUnlessItHasCostAPlan() {
    List<ConflictRisk.Write> writes = writes(8, "a1");
    Function<Boolean, Double> risk =
        rejecting -> {
          writes.set(
              0,
              new ConflictRisk.Write(
                  writes.get(0).began(),
                  writes.get(0).ended(),
                  Set.of(id("b1")),
                  Set.of(),
                  rejecting));
          return new ConflictRisk(writes, Instant.MAX).risk(id("b1"), GAP);
        };
    assertThat(risk.apply(false)).isLessThan(0.2);
    assertThat(risk.apply(true)).isGreaterThan(2.5 * risk.apply(false));
  }

  @Test
  void filesComeBackOnceTheyHaveCooled() {
    List<ConflictRisk.Write> writes = writes(16, "a1");
    List<ConflictRisk.Write> elsewhere = writes(10, "b1");
    elsewhere.addAll(writes.subList(10, 16));
    assertThat(
            files(
                select(
                    PlanningBudget.beside(new ConflictRisk(elsewhere, Instant.MAX)),
                    Set.of(),
                    group("a1", "a2"))))
        .containsExactly("a1 a2");
  }

  @Test
  void hotFilesUseAGapThatTheyFitInto() {
    GroupSelector.Group group = group("a1", "a2");
    assertThat(select(budget(Duration.ofSeconds(2), Duration.ZERO), Set.of(), group).groups())
        .isEmpty();
    assertThat(select(budget(Duration.ofSeconds(9), Duration.ZERO), Set.of(), group).urgent())
        .hasSize(1);
  }

  @Test
  void onlyStarvedFilesTakeATurn() {
    PlanningBudget turn = budget(Duration.ZERO, Duration.ofSeconds(9));
    assertThat(select(turn, Set.of(), group("a1", "a2")).groups()).isEmpty();
    assertThat(select(turn, Set.of("a"), group("a1", "a2")).urgent()).hasSize(1);
  }

  @Test
  void clusteredFilesAreNotRewrittenWithoutGain() {
    GroupSelector.Group done = group(List.of(file("a1", 100 * SMALL, 100 * SMALL)));
    GroupSelector.Group grown = group(List.of(file("b1", 100 * SMALL, 50 * SMALL)));
    GroupSelector.Group crumbs =
        group(
            List.of(
                file("c1", 100 * SMALL, 100 * SMALL), file("c2", SMALL, 0), file("c3", SMALL, 0)));
    assertThat(files(select(PlanningBudget.beside(heat(8, "z1")), Set.of(), done, grown, crumbs)))
        .containsExactly("c2 c3", "b1");
  }

  @Test
  void smallClusteredFileIsSortedAgainWithItsNeighbours() {
    GroupSelector.Group group =
        group(List.of(file("c1", SMALL, SMALL), file("c2", 10, 0), file("c3", 10, 0)));
    PlanningBudget cold = PlanningBudget.beside(heat(8, "z1"));
    assertThat(files(select(cold, Set.of(), group))).containsExactly("c1 c2 c3");

    thresholds.lower(Threshold.CHEAP_FILE_BYTES, SMALL - 1);

    assertThat(files(select(cold, Set.of(), group))).containsExactly("c2 c3");
  }

  private static PlanningBudget budget(Duration gap, Duration turn) {
    return new PlanningBudget(heat(8, "a1", "a2"), new RewriteTimeEstimator(), gap, turn, 4);
  }

  private static GroupSelector select(
      PlanningBudget budget, Set<String> starved, GroupSelector.Group... groups) {
    return new GroupSelector(List.of(groups), budget, 0.5, starved);
  }

  private static List<String> files(GroupSelector selection) {
    return selection.groups().stream()
        .map(
            group ->
                group.getSlices().stream()
                    .map(HoodieSliceInfo::getFileId)
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  private static ConflictRisk heat(int count, String... updated) {
    return new ConflictRisk(writes(count, updated), Instant.MAX);
  }

  private static List<ConflictRisk.Write> writes(int count, String... updated) {
    Set<HoodieFileGroupId> groups =
        Stream.of(updated).map(GroupSelectorTest::id).collect(Collectors.toSet());
    return IntStream.range(0, count)
        .mapToObj(i -> Instant.EPOCH.minus(GAP.multipliedBy(i)))
        .map(began -> new ConflictRisk.Write(began, began.plusSeconds(4), groups, Set.of(), false))
        .collect(Collectors.toList());
  }

  private static HoodieFileGroupId id(String file) {
    return new HoodieFileGroupId(file.substring(0, 1), file);
  }

  private static GroupSelector.Group group(String... files) {
    return group(Stream.of(files).map(name -> file(name, SMALL, 0)).toList());
  }

  private static GroupSelector.Group group(List<GroupSelector.File> files) {
    return new GroupSelector.Group(
        HoodieClusteringGroup.newBuilder().setNumOutputFileGroups(1).build(), files);
  }

  private static GroupSelector.File file(String name, long bytes, long clustered) {
    return new GroupSelector.File(
        HoodieSliceInfo.newBuilder().setPartitionPath(name.substring(0, 1)).setFileId(name).build(),
        bytes,
        clustered);
  }
}
