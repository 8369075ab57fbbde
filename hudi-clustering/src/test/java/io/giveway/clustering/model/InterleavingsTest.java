package io.giveway.clustering.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.runtime.ProtocolStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.statistics.Statistics;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.common.model.HoodieTableType;

/**
 * Drives the real gate, check, lock and reaper through seeded schedules. On a failure jqwik prints
 * the seed and the shrunk scenario.
 */
class InterleavingsTest {
  @Property(
      tries = 100,
      seed = "1",
      edgeCases = EdgeCasesMode.NONE,
      afterFailure = AfterFailureMode.PREVIOUS_SEED)
  void keepsItsPromisesInAFewSchedules(@ForAll("scenarios") Scenario scenario) throws IOException {
    play(scenario);
  }

  @Tag("slow")
  @Property(
      tries = 500,
      seed = "20260301",
      edgeCases = EdgeCasesMode.NONE,
      afterFailure = AfterFailureMode.PREVIOUS_SEED)
  void keepsItsPromises(@ForAll("scenarios") Scenario scenario) throws IOException {
    play(scenario);
  }

  @Tag("soak")
  @Property(
      tries = 6500,
      seed = "7",
      edgeCases = EdgeCasesMode.NONE,
      afterFailure = AfterFailureMode.PREVIOUS_SEED)
  void keepsItsPromisesInManyMoreSchedules(@ForAll("scenarios") Scenario scenario)
      throws IOException {
    play(scenario);
  }

  @Tag("slow")
  @Property(
      tries = 200,
      seed = "3",
      edgeCases = EdgeCasesMode.NONE,
      afterFailure = AfterFailureMode.PREVIOUS_SEED)
  void catchUpKeepsThePromises(@ForAll("catchUps") Scenario scenario) throws IOException {
    play(scenario, outcomes -> expectSome(outcomes, "caught_up", "gave_way", "abandoned"));
  }

  @Tag("soak")
  @Property(
      tries = 3000,
      seed = "8",
      edgeCases = EdgeCasesMode.NONE,
      afterFailure = AfterFailureMode.PREVIOUS_SEED)
  void catchUpKeepsThemInManyMoreSchedules(@ForAll("catchUps") Scenario scenario)
      throws IOException {
    catchUpKeepsThePromises(scenario);
  }

  @Example
  void planWaitsForAWriteThatHasNotSaidWhatItUpdates() throws IOException {
    play(
        planEndsDuring(Scenario.Operation.UPDATE, ProtocolStep.WRITE_STARTED),
        outcomes -> assertThat(outcomes).contains("gave_way"));
  }

  @Example
  void planWaitsForAnOverwrite() throws IOException {
    play(
        planEndsDuring(Scenario.Operation.OVERWRITE, Scenario.Point.FILES_WRITTEN),
        outcomes -> assertThat(outcomes).contains("gave_way"));
  }

  @Provide
  Arbitrary<Scenario> scenarios() {
    return Scenario.any();
  }

  @Provide
  Arbitrary<Scenario> catchUps() {
    return Scenario.withCatchUp();
  }

  /** A race that random schedules seldom hold: a younger write with no marker and no check. */
  private static Scenario planEndsDuring(Scenario.Operation operation, Enum<?> point) {
    return new Scenario(
        HoodieTableType.COPY_ON_WRITE,
        9,
        List.of(
            new Scenario.Write(Scenario.Writer.STOCK, operation, 0),
            new Scenario.Write(Scenario.Writer.GIVEWAY, Scenario.Operation.UPDATE, 1)),
        List.of(
            new Scenario.Job(Scenario.Planning.GIVEWAY, 7),
            new Scenario.Job(Scenario.Planning.NONE, 7)),
        List.of(
            move(0, ProtocolStep.PLAN_REWRITTEN),
            move(2, point),
            move(0, ProtocolStep.PLAN_COMMITTED),
            move(2, ProtocolStep.WRITE_COMMITTED)));
  }

  private static Scenario.Move move(int actor, Enum<?> until) {
    return new Scenario.Move(actor, until, Scenario.Fate.GO_ON, false);
  }

  private static void play(Scenario scenario) throws IOException {
    play(scenario, outcomes -> expectSome(outcomes, "committed", "gave_way", "abandoned"));
  }

  /** A protocol that never let a plan commit would lose nothing either. */
  private static void expectSome(List<String> outcomes, String... expected) {
    for (String outcome : expected) {
      Statistics.label(outcome)
          .collect(outcomes.contains(outcome))
          .coverage(all -> all.check(true).percentage(share -> share > 1));
    }
  }

  private static void play(Scenario scenario, Consumer<List<String>> outcomes) throws IOException {
    Path folder = Files.createTempDirectory("model");
    try {
      World world = new World(scenario, folder);
      world.play();
      outcomes.accept(world.outcomes().toList());
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }
}
