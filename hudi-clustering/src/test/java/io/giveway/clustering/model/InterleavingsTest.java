package io.giveway.clustering.model;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.statistics.Statistics;
import org.apache.commons.io.FileUtils;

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

  @Provide
  Arbitrary<Scenario> scenarios() {
    return Scenario.any();
  }

  private static void play(Scenario scenario) throws IOException {
    Path folder = Files.createTempDirectory("model");
    try {
      World world = new World(scenario, folder);
      world.play();
      List<String> outcomes = world.outcomes().toList();
      // A protocol that never let a plan commit would lose nothing either.
      for (String outcome : List.of("committed", "gave_way", "abandoned")) {
        Statistics.label(outcome)
            .collect(outcomes.contains(outcome))
            .coverage(all -> all.check(true).percentage(share -> share > 1));
      }
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }
}
