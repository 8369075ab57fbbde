package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Options;
import io.giveway.spark.internal.session.Sessions;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.Leftovers;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stream and a clustering job in separate JVMs, with {@code kill -9} at named steps. */
class KillIT extends TableTestBase {
  /** Those that a stream of upserts and its job go through. */
  private static final Set<Step> STEPS =
      EnumSet.range(Step.WRITE_BEGINS, Step.ROLLBACK_DONE).stream()
          .filter(step -> step != Step.WRITE_EVICTING)
          .collect(Collectors.toCollection(() -> EnumSet.noneOf(Step.class)));

  private final Map<String, Jvm> running = new HashMap<>();
  private final Random random = new Random(11);
  private Feed feed;
  private int batches;

  @AfterEach
  void killAll() {
    running.values().forEach(Jvm::kill);
  }

  @Test
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  void survivesKillsUnderTheLockAndInARollback() throws IOException {
    survives(COW, List.of(Step.WRITE_CHECKED, Step.PLAN_INDEXED, Step.ROLLBACK_SWEPT));
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 1", "MERGE_ON_READ, 2"})
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void survivesAKillAtEveryStep(String type, long seed) throws IOException {
    Random order = new Random(seed);
    List<Step> kills = new ArrayList<>(STEPS);
    order.ints(26 - kills.size(), 0, STEPS.size()).forEach(i -> kills.add(kills.get(i)));
    Collections.shuffle(kills, order);
    survives(type, kills);
  }

  private void survives(String type, List<Step> kills) throws IOException {
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.copyonwrite.insert.split.size", "100");
    table.with(Options.HEARTBEAT.key(), "2000").with(Options.HEARTBEAT_MISSES.key(), "8");
    table.with(Options.RETRIES.key(), "1"); // So that one failed write ends the stream.
    table.with(Options.MOST_RISK.key(), "100"); // So that plans meet writes.
    table.upsert(0, 1, 2, 100, 1000);
    feed = new Feed(folder, table);
    List.of("stream", "job").forEach(this::start);

    for (Step step : kills) {
      String role = step.name().startsWith("WRITE") ? "stream" : "job";
      Path halt = Files.createDirectories(folder.resolve(role + ".halt").resolve(step.name()));
      feedUntil(() -> running.get(role).out().contains(Victim.HALTED + step));
      running.get(role).kill();
      System.out.printf("killed the %s at %s, after %d batches%n", role, step, batches);
      Files.delete(halt);
      start(role);
    }
    feedUntil(() -> running.get("job").out().contains(" committed: "));
    Files.createFile(folder.resolve("job.stop"));
    Jvm job = running.remove("job");
    feedUntil(() -> !job.isAlive());
    job.expectExit(0);
    feedUntil(() -> isIdle() && Leftovers.in(table.path(), Sessions.hadoop(spark)).isEmpty());

    table.assertSound();
  }

  private void start(String role) {
    List<String> args = Bundle.streamArgs(folder, table);
    args.add(0, role);
    running.put(
        role,
        new Jvm(
            folder,
            Map.of("GIVEWAY_LOG", "error"),
            Jvm.java(Bundle.classPath(), Victim.class.getName(), args.toArray(String[]::new))));
  }

  /** Each batch updates partition a, whose plans give way, and adds a small file to another. */
  private void feedUntil(BooleanSupplier done) {
    await()
        .atMost(Duration.ofMinutes(6))
        .pollInSameThread()
        .until(
            () -> {
              running.forEach(
                  (role, jvm) ->
                      assertThat(jvm.isAlive()).as(() -> role + " has ended: " + jvm).isTrue());
              if (done.getAsBoolean()) {
                return true;
              }
              if (isIdle()) {
                batches++;
                feed.add(random.nextInt(20), 1000 + batches);
              }
              return false;
            });
  }

  private boolean isIdle() {
    return batches == 0 || Files.exists(feed.checkpoint().resolve("commits/" + (batches - 1)));
  }
}
