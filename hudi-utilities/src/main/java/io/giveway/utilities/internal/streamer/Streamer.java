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

/** One run of the streamer. A batch's rows, position, archive and rejects are in one commit. */
final class Streamer implements AutoCloseable {
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final int MAX_WAITS = 4;

  /** A batch that has been fetched, validated and transformed. */
  private record ReadBatch(SourceBatch fetched, BatchRows rows) {}

  private final SparkSession spark;
  private final StreamSetup setup;
  private final StreamFlags flags;
  private final Pipeline pipeline;
  private final StopSignal stop;
  private final Watch watch;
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
      StreamFlags flags,
      StopSignal stop,
      Watch watch) {
    this.spark = spark;
    this.setup = setup;
    this.flags = flags;
    this.pipeline = pipeline;
    this.stop = stop;
    this.watch = watch;
    this.ingestion =
        new Ingestion(
            spark,
            setup.to(),
            Checkpoints.writer(),
            () -> closed || (stop.isAsked() && !writing),
            watch.counters());
    this.checkpoints = new Checkpoints(ingestion.writer().table(), ingestion.state(), start);
    this.archive = new SideOutput(spark, setup, StreamerOptions.ARCHIVE, "archive", ingestion);
    this.rejects = new SideOutput(spark, setup, StreamerOptions.REJECTS, "rejects", ingestion);
    this.sides = List.of(archive, rejects);
    ingestion.markCaughtUp();
    watch.started(ingestion.writer().table());
  }

  void runOnce(SourceReader input, Consumer<String> print) {
    Optional<ReadBatch> batch = read(input);
    String line = batch.map(found -> ingest(input, found, Instant.now())).orElseGet(this::noInput);
    sides.forEach(SideOutput::finish);
    ingestion.finish(
        batch.filter(found -> found.fetched().lag() > 0).isPresent()
            ? InputState.FLOWING
            : InputState.ENDED);
    print.accept(line + planCounts());
  }

  /** Runs until a stop signal, or until {@code maxIdle} fetches in a row have found no input. */
  void runUntilStopped(SourceReader input, long maxIdle, Consumer<String> print) {
    Duration interval = Duration.ofSeconds(flags.interval);
    long idle = 0;
    while (!stop.isAsked()) {
      Instant began = Instant.now();
      Optional<ReadBatch> batch = read(input);
      if (batch.isPresent()) {
        idle = 0;
        String line = ingest(input, batch.get(), began.plus(interval));
        print.accept(line + planCounts());
      } else {
        noInput();
        ingestion.whenIdle();
        sides.forEach(SideOutput::whenIdle);
        if (++idle >= maxIdle) {
          ingestion.finish(InputState.ENDED);
          break;
        }
      }
      stop.pause(
          Duration.between(
              Instant.now(), began.plus(batch.isEmpty() && interval.isZero() ? POLL : interval)));
    }
    sides.forEach(SideOutput::finish);
    print.accept("stopped at checkpoint " + checkpoints.position().checkpoint().orElse("none"));
  }

  @Override
  public void close() {
    closed = true;
    ingestion.close();
  }

  private Optional<ReadBatch> read(SourceReader input) {
    for (int tries = 0; ; tries++) {
      try {
        watch.step("read");
        Optional<SourceBatch> fetched = input.fetch(checkpoints.position());
        writing = fetched.isPresent();
        return fetched.map(batch -> complete(input, batch));
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        writing = false;
        if (!flags.retry
            || tries >= flags.retries
            || stop.isAsked()
            || Failures.find(e, GivewayException.class).isPresent()) {
          throw e;
        }
        LoggerFactory.getLogger(Streamer.class)
            .warn("{}: reading failed; retrying in {} s", watch.name(), flags.retrySeconds, e);
        stop.pause(Duration.ofSeconds(flags.retrySeconds));
      }
    }
  }

  /**
   * Runs the pipeline. A batch may need later input, such as the snapshot that repairs its rows.
   * The batch then grows past its limit, and waits briefly for input that is still arriving.
   */
  private ReadBatch complete(SourceReader input, SourceBatch first) {
    SourceBatch fetched = first;
    long times = 1;
    for (int waits = 0; ; ) {
      watch.fetched(fetched);
      boolean last = waits >= MAX_WAITS;
      try {
        Pipeline.Start start =
            new Pipeline.Start(
                ingestion.writer().table(), ingestion.state(), checkpoints.position(), last);
        return new ReadBatch(fetched, pipeline.run(fetched, start));
      } catch (MoreInputException e) {
        if (last) {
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

  /**
   * Commits a batch and returns its progress line. {@code next} is the next batch's earliest start.
   */
  private String ingest(SourceReader input, ReadBatch batch, Instant next) {
    SourceBatch fetched = batch.fetched();
    try (BatchRows rows = batch.rows()) {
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
        Batch write =
            ingestion
                .batch(ingestion.lastBatch() + 1, rows::rows, pipeline.times(rows, fetched), change)
                .deleting(rows.deletes());
        ingestion.writer().write(write);
      }
      checkpoints.committed(fetched.next());
      watch.committed(rows.written().rowCount(), rejected, fetched.lag());
      sides.forEach(SideOutput::committed);
      input.committed(fetched.next());
      writing = false;
      watch.step("table services");
      ingestion.afterCommit(Duration.between(Instant.now(), next));
      watch.batchEnded(true);
      // This format is documented, and users may parse it. Here "round" means a batch.
      return "round at %s: %d rows, %d rejects, lag %d"
          .formatted(
              Instant.now().truncatedTo(ChronoUnit.SECONDS),
              rows.written().rowCount(),
              rejected,
              fetched.lag());
    }
  }

  private String noInput() {
    if (checkpoints.isUnrecorded() || flags.emptyCommits) {
      ingestion.store(moveTo(checkpoints.position(), Map.of()), InputState.FLOWING);
      checkpoints.committed(checkpoints.position());
    }
    if (flags.emptySync && ingestion.writer().table().isPresent()) {
      sync();
    }
    watch.batchEnded(false);
    return "no new input";
  }

  private void sync() {
    // With the metastore policy, a sync must not add partitions before they are complete.
    Map<String, String> options =
        PartitionCommit.kinds(setup.settings()).contains("metastore")
            ? AnnouncedSync.instead(setup.settings())
            : Map.of();
    GuardedTable table =
        GuardedTable.open(Sessions.context(spark, setup.path()), setup.to().setup().with(options));
    HudiDatasource.sync(spark, table.config());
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

  private String planCounts() {
    return "; plans: %d committed, %d gave way, %d failed"
        .formatted(
            watch.counters().get(Counters.Counter.PLANS_COMMITTED),
            watch.counters().get(Counters.Counter.PLANS_GIVEN_WAY),
            watch.counters().get(Counters.Counter.PLANS_FAILED));
  }
}
