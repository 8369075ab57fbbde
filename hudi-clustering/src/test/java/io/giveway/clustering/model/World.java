package io.giveway.clustering.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.model.Scenario.Fate;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.Observer;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Leftovers;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestObserver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieWriteConflictException;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;

/** Plays one scenario, and checks the promises against a plain map. */
final class World implements Observer {
  static final String INJECTED = "injected storage error";

  private static final Configuration HADOOP = leanHadoop();
  private static final HoodieEngineContext CONTEXT =
      new HoodieLocalEngineContext(HadoopFSUtils.getStorageConf(HADOOP));

  final TableSetup setup;
  final GuardedTable table;
  final TextTable text;
  final Map<Integer, String> oracle = new ConcurrentHashMap<>();

  private final Scenario scenario;
  private final Path folder;
  private final List<Actor> actors = new ArrayList<>();
  private final Map<String, Actor> owners = new HashMap<>();
  private final List<String> trace = new ArrayList<>();
  private boolean livingWereTakenForDead;
  private boolean changesWereCaughtUp;

  World(Scenario scenario, Path folder) throws IOException {
    this.scenario = scenario;
    this.folder = folder;
    HoodieTableMetaClient.newTableBuilder()
        .setTableName("model")
        .setTableType(scenario.type())
        .setTableVersion(scenario.version())
        .initTable(CONTEXT.getStorageConf(), folder.toString());
    setup =
        TableSetup.ofJob(
            folder.toString(),
            HADOOP,
            Map.of(
                TableOptions.LOCK.key(),
                SteppingLock.class.getName(),
                Options.GRACE_COMMITS.key(),
                "1",
                "hoodie.time.generator.max_expected_clock_skew_ms",
                "0"));
    table = GuardedTable.open(CONTEXT, setup);
    text = new TextTable(table);
    load();
    for (Scenario.Job job : scenario.jobs()) {
      actors.add(
          new Actor(
              "job" + actors.size(),
              job.planning() == Scenario.Planning.CATCH_UP
                  ? new ModelCatchUp(this, job)
                  : new ModelJob(this, job)));
    }
    for (Scenario.Write write : scenario.writes()) {
      actors.add(new Actor(write.writer().name(), new ModelWrite(this, write, actors.size())));
    }
    actors.add(new Actor("reaper", this::reapNowAndThen));
  }

  void play() {
    TestObserver.follow(this);
    TestDisk.listen(World::disk);
    actors.forEach(Thread::start);
    try {
      scenario.moves().forEach(this::make);
      finish();
      assertRows();
      actors.forEach(this::assertFailedForGoodReason);
      passTime(true);
      new Reaper(table).reap();
      assertRows();
      assertThat(Leftovers.in(folder.toString(), HADOOP))
          .as("left behind after %s", trace)
          .isEmpty();
    } finally {
      actors.forEach(actor -> actor.advance(Fate.CRASH));
      TestObserver.stopFollowing();
      TestDisk.listen(TestDisk.Listener.NONE);
    }
  }

  /** What the scenario came to, for the statistics. */
  Stream<String> outcomes() {
    return Stream.concat(
        table.history().plans().stream()
            .flatMap(plan -> table.history().find(plan).stream())
            .map(end -> end.kind().label()),
        changesWereCaughtUp ? Stream.of("caught_up") : Stream.of());
  }

  /** No write completes within a catch-up plan, where a stock incremental reader would miss it. */
  void caughtUp(String plan, boolean withChanges) {
    changesWereCaughtUp |= withChanges;
    Timeline now = table.timeline();
    String end = now.find(plan).orElseThrow().getCompletionTime();
    if (scenario.version() >= 8) { // Before that, an instant has no completion time of its own.
      assertThat(now.completed().stream().map(HoodieInstant::getCompletionTime))
          .as("commits within plan %s after %s", plan, trace)
          .noneMatch(time -> time.compareTo(plan) > 0 && time.compareTo(end) < 0);
    }
  }

  HoodieInstant request(Timeline now, boolean replaces) {
    HoodieTableMetaClient metaClient = now.metaClient();
    String time = metaClient.createNewInstantTime(false);
    new Rollbacks(table).leaveToExpire(time);
    if (replaces) {
      return metaClient
          .getActiveTimeline()
          .createRequestedCommitWithReplaceMetadata(time, HoodieTimeline.REPLACE_COMMIT_ACTION);
    }
    HoodieInstant instant =
        metaClient.createNewInstant(
            HoodieInstant.State.REQUESTED, metaClient.getCommitActionType(), time);
    metaClient.getActiveTimeline().createNewInstant(instant);
    return instant;
  }

  void complete(Timeline now, HoodieInstant requested, HoodieCommitMetadata metadata) {
    HoodieInstant inflight =
        now.metaClient()
            .createNewInstant(
                HoodieInstant.State.INFLIGHT, requested.getAction(), requested.requestedTime());
    now.metaClient().getActiveTimeline().saveAsComplete(false, inflight, Option.of(metadata));
  }

  @Override
  public void reached(ProtocolStep step, String instant) {
    Actor.current()
        .ifPresent(
            actor -> {
              trace.add(actor.getName() + " " + step + " " + instant);
              if (step == ProtocolStep.PLAN_CLAIMED) {
                owners.put(instant, actor);
              }
              Actor owner = owners.getOrDefault(instant, actor);
              if (step == ProtocolStep.ROLLBACK_SCHEDULED
                  && !owner.equals(actor)
                  && !livingWereTakenForDead) {
                assertThat(owner.hasEnded())
                    .as("plan rolled back under its live owner after %s", trace)
                    .isTrue();
              }
              actor.yieldAt(Optional.of(step), false);
            });
  }

  @Override
  public void paused(ProtocolStep step, String instant, Duration pause) {
    Actor.current().orElseThrow().yieldAt(Optional.of(step), true);
  }

  private void load() {
    Timeline now = table.timeline();
    HoodieInstant requested = request(now, false);
    now.metaClient().getActiveTimeline().transitionRequestedToInflight(requested, Option.empty());
    HoodieCommitMetadata metadata = new HoodieCommitMetadata();
    for (int key = 0; key < 3; key++) {
      oracle.put(key, "loaded");
      metadata.addWriteStat(
          TextTable.PARTITION,
          text.writeBase(requested.requestedTime(), "g" + key, Map.of(key, "loaded")));
    }
    complete(now, requested, metadata);
  }

  private void reapNowAndThen() {
    for (int i = 0; i < 3; i++) {
      new Reaper(table).reap();
      Actor.current().orElseThrow().yieldAt(Optional.empty(), true);
    }
  }

  private void make(Scenario.Move move) {
    if (move.timePasses()) {
      livingWereTakenForDead = true;
      passTime(false);
    }
    Actor actor = actors.get(move.actor());
    do {
      actor.advance(Fate.GO_ON);
    } while (!actor.isStuck() && !actor.isAt(move.until()));
    if (move.fate() != Fate.GO_ON && actor.isAt(move.until())) {
      trace.add(actor.getName() + " " + move.fate());
      actor.advance(move.fate());
    }
    assertRows();
  }

  /** Each runs as far as it can, in turn. When all are stuck on the dead, time passes. */
  private void finish() {
    for (int round = 0; !actors.stream().allMatch(Actor::hasEnded); round++) {
      assertThat(round).as("rounds without an end after %s", trace).isLessThan(30);
      for (Actor actor : actors) {
        do {
          actor.advance(Fate.GO_ON);
        } while (!actor.isStuck());
      }
      if (round >= 4) {
        livingWereTakenForDead = true;
        passTime(false);
        Actor reaper = new Actor("late reaper", new Reaper(table)::reap);
        reaper.start();

        actors.add(reaper);
        do {
          reaper.advance(Fate.GO_ON);
        } while (!reaper.isStuck());
      }
    }
  }

  private void passTime(boolean forPlansToo) {
    trace.add("time passes");
    for (String file : Leftovers.files(folder.toString(), HADOOP)) {
      if (file.contains("/owners/")
          || file.contains(".heartbeat/")
          || (forPlansToo && file.endsWith(".requested"))) {
        assertThat(folder.resolve(file).toFile().setLastModified(1000)).isTrue();
      }
    }
  }

  private void assertRows() {
    Timeline now = table.timeline();
    assertThat(
            text.slices(now).stream().flatMap(slice -> text.rows(now, slice).entrySet().stream()))
        .as("rows after %s", trace)
        .containsExactlyInAnyOrderElementsOf(oracle.entrySet());
  }

  /** No write fails because of clustering. */
  private void assertFailedForGoodReason(Actor actor) {
    actor
        .failure()
        .filter(
            failure ->
                !(failure instanceof HoodieWriteConflictException)
                    && !INJECTED.equals(failure.getMessage()))
        .filter(failure -> failure instanceof AssertionError || !livingWereTakenForDead)
        .ifPresent(
            failure -> {
              throw new AssertionError(actor.getName() + " failed after " + trace, failure);
            });
  }

  private static void disk(String operation, String path) throws IOException {
    Optional<Actor> actor = Actor.current();
    if (actor.filter(Actor::hasCrashed).isPresent()) {
      throw new Actor.Crash();
    }
    String withoutMarkers = Scenario.Writer.GIVEWAY_WITHOUT_MARKERS.name();
    if (operation.equals("create")
        && path.endsWith(".reject")
        && Thread.currentThread().getName().equals(withoutMarkers)) {
      throw new IOException(INJECTED);
    }
  }

  /** Hudi copies the configuration at every turn, so it is kept short. */
  private static Configuration leanHadoop() {
    Configuration hadoop = new Configuration(false);
    hadoop.set("fs.file.impl", TestDisk.class.getName());
    return hadoop;
  }
}
