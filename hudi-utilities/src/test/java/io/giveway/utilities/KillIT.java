package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.Leftovers;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestS3;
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
import java.util.stream.LongStream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stream and a clustering job in separate JVMs, with {@code kill -9} at named steps. */
class KillIT extends TableTestBase {
  private static final Set<ProtocolStep> CATCH_UP =
      EnumSet.range(ProtocolStep.WRITE_PAUSED, ProtocolStep.TURN_TAKEN);

  /** Those that need a drop, an overwrite or a restore. */
  private static final Set<ProtocolStep> DESTRUCTIVE =
      EnumSet.of(ProtocolStep.WRITE_EVICTING, ProtocolStep.WIPE_WAITING, ProtocolStep.WRITE_FENCED);

  /** Those that a stream of upserts and its job go through. */
  private static final Set<ProtocolStep> STEPS =
      EnumSet.range(ProtocolStep.WRITE_BEGINS, ProtocolStep.ROLLBACK_DONE).stream()
          .filter(step -> !DESTRUCTIVE.contains(step) && !CATCH_UP.contains(step))
          .collect(Collectors.toCollection(() -> EnumSet.noneOf(ProtocolStep.class)));

  private static final List<ProtocolStep> UNDER_LOCK =
      List.of(
          ProtocolStep.WRITE_CHECKED,
          ProtocolStep.PLAN_PASSED,
          ProtocolStep.METADATA_WRITTEN,
          ProtocolStep.PLAN_INDEXED);

  /** Those that only a plan that gives way goes through. */
  private static final Set<ProtocolStep> GIVING_WAY =
      EnumSet.of(
          ProtocolStep.WRITE_MARKING,
          ProtocolStep.ROLLBACK_SCHEDULED,
          ProtocolStep.ROLLBACK_SWEPT,
          ProtocolStep.ROLLBACK_DONE);

  private final Map<String, Jvm> running = new HashMap<>();
  private final Random random = new Random(11);
  private Standalone cluster;
  private String app;
  private int freezes;
  private Feed feed;
  private int batches;

  @AfterEach
  void killAll() {
    running.values().forEach(Jvm::kill);
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  void survivesKillsInASpliceUnderTheLockAndInARollback() throws IOException {
    survives(
        COW,
        List.of(
            ProtocolStep.FILE_SPLICED,
            ProtocolStep.WRITE_CHECKED,
            ProtocolStep.PLAN_INDEXED,
            ProtocolStep.ROLLBACK_SWEPT));
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 1", "MERGE_ON_READ, 2"})
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void survivesAKillAtEveryStep(String type, long seed) throws IOException {
    Random order = new Random(seed);
    List<ProtocolStep> kills = new ArrayList<>(STEPS);
    kills.remove(ProtocolStep.COMMIT_FENCING); // The lock of a local disk is not a lease.
    if (type.equals(MOR)) {
      kills.remove(ProtocolStep.FILE_SPLICED); // Its updates go to log files.
    }
    order.ints(26 - kills.size(), 0, kills.size()).forEach(i -> kills.add(kills.get(i)));
    Collections.shuffle(kills, order);
    survives(type, kills);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 1", "MERGE_ON_READ, 2"})
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  void survivesAKillAtEveryStepOfCatchUp(String type, long seed) throws IOException {
    List<ProtocolStep> kills = useCatchUp(seed);

    survives(type, kills.subList(0, Integer.getInteger("kills", kills.size())));
  }

  /** No lock is named. A frozen process holds it, and stays frozen until this one has taken it. */
  @Tag("soak")
  @Test
  @Timeout(value = 90, unit = TimeUnit.MINUTES)
  void survivesKillsAndFreezesOnS3() throws IOException {
    useClusterAndS3();
    List<ProtocolStep> kills = new ArrayList<>(STEPS);
    kills.remove(ProtocolStep.FILE_SPLICED); // An executor reaches it.
    Collections.shuffle(kills, random);
    freezes = Integer.getInteger("freezes", 4);
    survives(COW, kills.subList(0, Integer.getInteger("kills", kills.size())));
  }

  @Tag("soak")
  @Test
  @Timeout(value = 90, unit = TimeUnit.MINUTES)
  void survivesKillsInsideTurnsOnS3() throws IOException {
    useClusterAndS3();
    List<ProtocolStep> kills = useCatchUp(3);
    survives(MOR, kills.subList(0, Integer.getInteger("kills", 14)));
  }

  /** Each application gets two executors, which write its files. */
  private void useClusterAndS3() throws IOException {
    TestS3.useIn(Sessions.hadoop(spark));
    table = new TestTable(TestS3.newFolder()).with(TableOptions.LOCK_LEASE.key(), "3000");
    cluster = new Standalone(folder);
    app = Bundle.victimJar(folder);
  }

  /** Returns the steps of catch-up, twice over. */
  private List<ProtocolStep> useCatchUp(long seed) {
    Set<ProtocolStep> reached =
        EnumSet.range(ProtocolStep.WRITE_PAUSED, ProtocolStep.PLAN_COMMITTED);
    reached.remove(ProtocolStep.PLAN_WAITING); // No write is pending during a turn.
    List<ProtocolStep> kills = new ArrayList<>(reached);
    Collections.shuffle(kills, new Random(seed));
    kills.addAll(List.copyOf(kills));
    table
        .with(TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP)
        .with("hoodie.clustering.plan.strategy.sort.columns", "val")
        .with(
            Options.PLAN_AGE.key(), "1"); // So that the writer removes what the last job has kept.
    return kills;
  }

  private void freezeAt(ProtocolStep step) throws IOException {
    String role = roleAt(step);
    Jvm frozen = running.get(role);
    int before = frozen.out().length();
    Path halt = haltAt(step);
    feedUntil(() -> frozen.out().indexOf(Victim.HALTED + step, before) >= 0);
    frozen.signal("STOP");
    String instant =
        frozen
            .out()
            .lines()
            .filter(line -> line.startsWith(Victim.HALTED))
            .reduce((a, b) -> b)
            .orElseThrow()
            .replaceAll(".* ", "");
    TableLock lock = table.guarded(Map.of()).defaultLock().orElseThrow();
    assertThat(lock.tryLock(Duration.ofMinutes(2))).isTrue();
    try {
      Files.delete(halt);
      frozen.signal("CONT");
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> frozen.out().indexOf(Victim.RESUMED, before) >= 0);
      await()
          .during(Duration.ofSeconds(5))
          .until(() -> !table.guarded().timeline().isCompleted(instant));
      lock.confirm();
    } finally {
      lock.unlock();
    }
    if (role.equals("job")) { // It reports the plan as failed, and ends.
      assertThat(frozen.expectExit(1)).contains("was lost before the commit");
      start(role);
    }
    System.out.printf("froze the %s at %s, after %d batches%n", role, step, batches);
  }

  private static String roleAt(ProtocolStep step) {
    return step.compareTo(ProtocolStep.WRITE_PAUSED) <= 0 ? "stream" : "job";
  }

  private Path haltAt(ProtocolStep step) throws IOException {
    return Files.createDirectories(folder.resolve(roleAt(step) + ".halt").resolve(step.name()));
  }

  private void survives(String type, List<ProtocolStep> kills) throws IOException {
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.copyonwrite.insert.split.size", "100");
    table.with(TableOptions.HEARTBEAT.key(), "2000").with(TableOptions.HEARTBEAT_MISSES.key(), "8");
    table.with(
        StreamOptions.RETRIES.key(), freezes > 0 ? "3" : "1"); // Only a lost lock may fail a write.
    table.with(Options.MAX_RISK.key(), "100"); // So that plans meet writes.
    table.upsert(0, 1, 2, 100, 1000);
    feed = new Feed(folder, table);
    List.of("stream", "job").forEach(this::start);

    for (ProtocolStep step : kills) {
      String role = roleAt(step);
      Path halt = haltAt(step);
      int before = batches;
      try {
        feedUntil(
            () -> running.get(role).out().contains(Victim.HALTED + step),
            catchesUp() || GIVING_WAY.contains(step));
      } catch (ConditionTimeoutException e) {
        throw new AssertionError(
            "The %s has not reached %s in %d batches: %s"
                .formatted(role, step, batches - before, running),
            e);
      }
      running.get(role).kill();
      System.out.printf("killed the %s at %s, after %d batches%n", role, step, batches);
      Files.delete(halt);
      start(role);
    }

    for (int i = 0; i < freezes; i++) {
      freezeAt(UNDER_LOCK.get(i % UNDER_LOCK.size()));
    }
    feedUntil(() -> running.get("job").out().contains(" committed: "));
    Files.createFile(folder.resolve("job.stop"));
    Jvm job = running.remove("job");
    feedUntil(() -> !job.isAlive());
    job.expectExit(0);
    try {
      feedUntil(() -> isIdle() && Leftovers.in(table.path(), Sessions.hadoop(spark)).isEmpty());
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(Leftovers.in(table.path(), Sessions.hadoop(spark)).toString(), e);
    }

    table.assertSound();
  }

  private void start(String role) {
    List<String> args = Bundle.streamArgs(folder, table);
    args.add(0, role);
    if (cluster == null) {
      running.put(
          role,
          new Jvm(
              folder,
              Map.of("GIVEWAY_LOG", "error"),
              Jvm.java(Bundle.classPath(), Victim.class.getName(), args.toArray(String[]::new))));
      return;
    }
    if (role.equals("job")) {
      args.add(TableOptions.DRIVER_BYTES.key() + "=1");
    }
    List<String> flags = new ArrayList<>(TestS3.sparkOptions("--conf="));
    flags.addAll(
        List.of(
            "--driver-java-options=-D" + Threshold.TASK_BYTES.property() + "=1",
            "--class",
            Victim.class.getName(),
            app));
    flags.addAll(args);
    running.put(role, cluster.submit(flags));
  }

  private boolean catchesUp() {
    return table.options().containsValue(ClassNames.CATCH_UP);
  }

  private void feedUntil(BooleanSupplier done) {
    feedUntil(done, catchesUp());
  }

  /**
   * Each batch updates partition a, and adds a small file to another. Once partition a is one
   * clustered file it gets no more plans, so a plan is sure to meet a write only if the batches
   * update the other partition too.
   */
  private void feedUntil(BooleanSupplier done, boolean updatesBoth) {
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
                feed.add(
                    updatesBoth
                        ? LongStream.of(random.nextInt(20), 1000 + batches, 1000, 999 + batches)
                            .distinct()
                            .toArray()
                        : new long[] {random.nextInt(20), 1000 + batches});
              }
              return false;
            });
  }

  private boolean isIdle() {
    return batches == 0 || Files.exists(feed.checkpoint().resolve("commits/" + (batches - 1)));
  }
}
