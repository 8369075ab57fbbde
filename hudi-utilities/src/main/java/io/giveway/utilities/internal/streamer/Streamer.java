package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.ingest.Ingestion;
import io.giveway.spark.internal.partition.InputState;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.write.Batch;
import io.giveway.table.internal.adapter.batch.AnnouncedSync;
import io.giveway.table.internal.adapter.batch.HudiDatasource;
import io.giveway.table.internal.util.Failures;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.MoreInputException;
import io.giveway.utilities.internal.rows.ValidatedRows;
import io.giveway.utilities.internal.shim.StopSignal;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceReader;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/**
 * One run of the streamer. A batch's rows, position, archive and rejects are all in one commit.
 * Messages for users call a batch a round, as Hudi's streamer does.
 */
final class Streamer implements AutoCloseable {
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final int MAX_WAITS = 4;

  /**
   * What to do when the source fails or has nothing.
   *
   * @param idleRounds so many rounds in a row without input end a continuous run
   */
  record Rules(
      int retries, Duration retryPause, long idleRounds, boolean emptyCommits, boolean emptySync) {}

  /** A batch that has been read. */
  private record Round(SourceBatch fetched, RoundRows rows) {}

  private final Rules rules;
  private final Runnable sync;
  private final Pipeline pipeline;
  private final StopSignal stop;
  private final Watch watch;
  private final String name;
  private final Counters counters;
  private final Ingestion ingestion;
  private final Checkpoints checkpoints;
  private final List<SideOutput> sides;
  private final SideOutput archive;
  private final SideOutput rejects;
  private volatile boolean writing;
  private volatile boolean closed;

  Streamer(
      SparkSession spark,
      StreamSetup setup,
      Pipeline pipeline,
      Checkpoints.Flags start,
      Rules rules,
      StopSignal stop,
      Watch watch) {
    this.rules = rules;
    this.sync =
        () ->
            HudiDatasource.sync(
                spark,
                GuardedTable.open(
                        Sessions.context(spark, setup.to().setup().path()),
                        setup.to().setup().with(syncing(setup)))
                    .config());
    this.pipeline = pipeline;
    this.stop = stop;
    this.watch = watch;
    this.name = watch.name();
    this.counters = watch.counters();
    this.ingestion =
        new Ingestion(
            spark,
            setup.to(),
            Checkpoints.writer(),
            () -> closed || (stop.isAsked() && !writing),
            counters);
    this.checkpoints = new Checkpoints(ingestion.writer().table(), ingestion.state(), start);
    this.archive = new SideOutput(spark, setup, StreamerOptions.ARCHIVE, "archive", ingestion);
    this.rejects = new SideOutput(spark, setup, StreamerOptions.REJECTS, "rejects", ingestion);
    this.sides = List.of(archive, rejects);
    ingestion.markCaughtUp();
    watch.started(ingestion.writer().table());
  }

  void runOnce(SourceReader input, Consumer<String> print) {
    Optional<Round> round = read(input);
    String line = round.map(found -> ingest(input, found, Instant.now())).orElseGet(this::noInput);
    sides.forEach(SideOutput::finish);
    ingestion.finish(
        round.filter(found -> found.fetched().lag() > 0).isPresent()
            ? InputState.FLOWING
            : InputState.ENDED);
    print.accept(line + clustering());
  }

  void runUntilStopped(SourceReader input, Duration interval, Consumer<String> print) {
    long idle = 0;
    while (!stop.isAsked()) {
      Instant began = Instant.now();
      Optional<Round> round = read(input);
      if (round.isPresent()) {
        idle = 0;
        String line = ingest(input, round.get(), began.plus(interval));
        print.accept(line + clustering());
      } else {
        noInput();
        ingestion.whenIdle();
        sides.forEach(SideOutput::whenIdle);
        if (++idle >= rules.idleRounds()) {
          ingestion.finish(InputState.ENDED);
          break;
        }
      }
      stop.pause(
          Duration.between(
              Instant.now(), began.plus(round.isEmpty() && interval.isZero() ? POLL : interval)));
    }
    sides.forEach(SideOutput::finish);
    print.accept("stopped at checkpoint " + checkpoints.position().checkpoint().orElse("none"));
  }

  @Override
  public void close() {
    closed = true;
    ingestion.close();
  }

  private Optional<Round> read(SourceReader input) {
    for (int tries = 0; ; tries++) {
      try {
        watch.step("read");
        Optional<SourceBatch> fetched = input.fetch(checkpoints.position());
        writing = fetched.isPresent();
        return fetched.map(batch -> complete(input, batch));
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        writing = false;
        if (tries >= rules.retries()
            || stop.isAsked()
            || Failures.find(e, GivewayException.class).isPresent()) {
          throw e;
        }
        LoggerFactory.getLogger(Streamer.class)
            .warn(
                "Reading for {} has failed, and is tried again in {} s",
                name,
                rules.retryPause().toSeconds(),
                e);
        stop.pause(rules.retryPause());
      }
    }
  }

  /**
   * A round may need input that comes after it, such as the snapshot that repairs its rows. It then
   * grows past its limit, and waits a moment for what is on its way.
   */
  private Round complete(SourceReader input, SourceBatch first) {
    SourceBatch fetched = first;
    long times = 1;
    for (int waits = 0; ; ) {
      watch.fetched(fetched);
      try {
        return new Round(
            fetched,
            pipeline.run(
                fetched,
                new Pipeline.Start(
                    ingestion.writer().table(),
                    ingestion.state(),
                    checkpoints.position(),
                    waits >= MAX_WAITS)));
      } catch (MoreInputException e) {
        if (waits >= MAX_WAITS) {
          throw e;
        } else if (fetched.lag() == 0) {
          stop.pause(POLL);
          waits++;
        }
        times = Math.min(4 * times, Integer.MAX_VALUE);
        SourceBatch more = input.fetch(checkpoints.position(), times).orElse(fetched);
        waits = more.next().equals(fetched.next()) ? MAX_WAITS : waits;
        fetched = more;
      }
    }
  }

  /** No further batch begins before {@code next}. Returns the line of progress. */
  private String ingest(SourceReader input, Round round, Instant next) {
    SourceBatch fetched = round.fetched();
    try (RoundRows rows = round.rows()) {
      watch.step("write");
      long rejected = rows.rejectCount();
      archive.write(rows.read().copies());
      if (rejected > 0) {
        rejects.write(
            rows.stages().stream()
                .map(ValidatedRows::rejects)
                .reduce(Dataset::union)
                .orElseThrow()
                .coalesce(1));
      }
      UnaryOperator<Map<String, String>> change = moveTo(fetched.next(), rows.state());
      if (rows.isEmpty()) {
        ingestion.store(change, InputState.FLOWING);
      } else {
        Batch batch =
            ingestion
                .batch(ingestion.lastBatch() + 1, rows::rows, pipeline.times(rows, fetched), change)
                .deleting(rows.deletes());
        ingestion.writer().write(batch);
      }
      checkpoints.committed(fetched.next());
      watch.committed(rows.written().rowCount(), rejected, fetched.lag());
      sides.forEach(SideOutput::committed);
      input.committed(fetched.next());
      writing = false;
      watch.step("table services");
      ingestion.afterCommit(Duration.between(Instant.now(), next));
      watch.rested(true);
      return "round at %s: %d rows, %d rejects, lag %d"
          .formatted(
              Instant.now().truncatedTo(ChronoUnit.SECONDS),
              rows.written().rowCount(),
              rejected,
              fetched.lag());
    }
  }

  private String noInput() {
    if (checkpoints.isUnrecorded() || rules.emptyCommits()) {
      ingestion.store(moveTo(checkpoints.position(), Map.of()), InputState.FLOWING);
      checkpoints.committed(checkpoints.position());
    }
    if (rules.emptySync() && ingestion.writer().table().isPresent()) {
      sync.run();
    }
    watch.rested(false);
    return "no new input";
  }

  /** With the policy metastore, a sync must not add partitions before they are complete. */
  private static Map<String, String> syncing(StreamSetup setup) {
    return PartitionCommit.kinds(setup.settings()).contains("metastore")
        ? AnnouncedSync.instead(setup.settings())
        : Map.of();
  }

  private UnaryOperator<Map<String, String>> moveTo(Position position, Map<String, String> more) {
    return before -> {
      Map<String, String> after = new HashMap<>(before);
      after.putAll(more);
      checkpoints.write(position, after);
      sides.forEach(side -> side.record(after));
      return after;
    };
  }

  private String clustering() {
    return "; plans: %d committed, %d gave way, %d failed"
        .formatted(
            counters.get(Counters.Counter.PLANS_COMMITTED),
            counters.get(Counters.Counter.PLANS_GIVEN_WAY),
            counters.get(Counters.Counter.PLANS_FAILED));
  }
}
