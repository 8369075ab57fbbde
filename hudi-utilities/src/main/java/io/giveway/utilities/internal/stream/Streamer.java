package io.giveway.utilities.internal.stream;

import io.giveway.clustering.internal.config.StreamerOptions;
import io.giveway.clustering.internal.table.WriterLog;
import io.giveway.spark.internal.ingest.Ingestion;
import io.giveway.spark.internal.partition.Tracker;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.write.Batch;
import io.giveway.utilities.internal.rows.Sifted;
import io.giveway.utilities.internal.source.Fetch;
import io.giveway.utilities.internal.source.Input;
import io.giveway.utilities.internal.source.Position;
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

/** One run of the streamer. A round's rows, position and side files are all in one commit. */
final class Streamer implements AutoCloseable {
  private static final Duration POLL = Duration.ofSeconds(1);

  private final Pipeline pipeline;
  private final Termination termination;
  private final Counters counters;
  private final Ingestion ingestion;
  private final Checkpoints checkpoints;
  private final List<SideFiles> sides;
  private final SideFiles archive;
  private final SideFiles rejects;
  private volatile boolean writing;
  private volatile boolean closed;

  Streamer(
      SparkSession spark,
      StreamSetup setup,
      Pipeline pipeline,
      Optional<String> checkpoint,
      Termination termination) {
    this.pipeline = pipeline;
    this.termination = termination;
    this.counters = new Counters(setup.name());
    this.ingestion =
        new Ingestion(
            spark,
            setup.to(),
            WriterLog.STREAMER,
            () -> closed || (termination.isAsked() && !writing),
            counters);
    this.checkpoints = new Checkpoints(ingestion.writer().table(), ingestion.state(), checkpoint);
    this.archive = new SideFiles(spark, setup, StreamerOptions.ARCHIVE, "archive", ingestion);
    this.rejects = new SideFiles(spark, setup, StreamerOptions.REJECTS, "rejects", ingestion);
    this.sides = List.of(archive, rejects);
    ingestion.trustSilence();
  }

  void runOnce(Input input, Consumer<String> print) {
    Optional<Fetch> fetch = input.fetch(checkpoints.position());
    String line = fetch.map(found -> round(input, found, Instant.now())).orElseGet(this::noInput);
    sides.forEach(SideFiles::finish);
    ingestion.finish(
        fetch.filter(found -> found.lag() > 0).isPresent()
            ? Tracker.Input.FLOWING
            : Tracker.Input.ENDED);
    print.accept(line + clustering());
  }

  void runUntilStopped(Input input, Duration interval, Consumer<String> print) {
    while (!termination.isAsked()) {
      Instant began = Instant.now();
      Optional<Fetch> fetch = input.fetch(checkpoints.position());
      if (fetch.isPresent()) {
        String line = round(input, fetch.get(), began.plus(interval));
        print.accept(line + clustering());
      } else {
        noInput();
        ingestion.whenIdle();
        sides.forEach(SideFiles::whenIdle);
      }
      termination.pause(
          Duration.between(
              Instant.now(), began.plus(fetch.isEmpty() && interval.isZero() ? POLL : interval)));
    }
    sides.forEach(SideFiles::finish);
    print.accept("stopped at checkpoint " + checkpoints.position().checkpoint().orElse("none"));
  }

  @Override
  public void close() {
    closed = true;
    try (counters) {
      ingestion.close();
    }
  }

  /** No further round begins before {@code next}. Returns the line of progress. */
  private String round(Input input, Fetch fetch, Instant next) {
    writing = true;
    try (Pipeline.Rows rows = pipeline.run(fetch, ingestion.writer().table(), ingestion.state())) {
      long rejected = rows.stages().stream().mapToLong(Sifted::rejectCount).sum();
      archive.write(rows.read().copies());
      if (rejected > 0) {
        rejects.write(
            rows.stages().stream()
                .map(Sifted::rejects)
                .reduce(Dataset::union)
                .orElseThrow()
                .coalesce(1));
      }
      UnaryOperator<Map<String, String>> change = moveTo(fetch.next(), rows.state());
      if (rows.written().rowCount() == 0) {
        ingestion.store(change, Tracker.Input.FLOWING);
      } else {
        Batch batch =
            ingestion.batch(
                ingestion.lastBatch() + 1,
                rows.written()::rows,
                pipeline.times(rows, fetch),
                change);
        ingestion.beforeBatch();
        ingestion.writer().write(batch);
      }
      checkpoints.committed(fetch.next());
      sides.forEach(SideFiles::committed);
      input.committed(fetch.next());
      writing = false;
      ingestion.afterCommit(Duration.between(Instant.now(), next));
      return "round at %s: %d rows, %d rejects, lag %d"
          .formatted(
              Instant.now().truncatedTo(ChronoUnit.SECONDS),
              rows.written().rowCount(),
              rejected,
              fetch.lag());
    }
  }

  private String noInput() {
    if (checkpoints.isUnrecorded()) {
      ingestion.store(moveTo(checkpoints.position(), Map.of()), Tracker.Input.FLOWING);
      checkpoints.committed(checkpoints.position());
    }
    return "no new input";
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
