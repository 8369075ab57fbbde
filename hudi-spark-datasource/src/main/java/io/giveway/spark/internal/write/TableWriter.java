package io.giveway.spark.internal.write;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Timeline;
import io.giveway.clustering.internal.table.WriterLog;
import io.giveway.clustering.internal.write.GuardedWrite;
import io.giveway.clustering.internal.write.WriteAttempt;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.session.SaveModes;
import io.giveway.spark.internal.session.Sessions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hudi.HoodieSparkSqlWriter;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieWriteConflictException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits one writer's batches, each at most once, with the stock sink's retries. */
public final class TableWriter {
  /** Set by the streamer's flag of that name. */
  public static final String COMMIT_ON_ERRORS = "hoodie.internal.giveway.commit.on.errors";

  private static final Logger LOG = LoggerFactory.getLogger(TableWriter.class);

  private final SparkSession spark;
  private final HoodieEngineContext context;
  private final Destination to;
  private final TableSetup setup;
  private final WriterState state;
  private final BooleanSupplier aborted;
  private final Counters counters;
  private int failuresAfterCommit;

  /** Where and how a writer writes. {@code options} are those for Hudi's datasource writer. */
  public record Destination(TableSetup setup, Map<String, String> options, SaveMode mode) {}

  /** Takes the writer's place: from here on, an earlier run of it cannot commit. */
  public TableWriter(
      SparkSession spark,
      Destination to,
      String writer,
      BooleanSupplier aborted,
      Counters counters) {
    this.spark = spark;
    this.context = Sessions.context(spark);
    this.to = to;
    this.setup = to.setup();
    this.state = new WriterState(writer);
    this.aborted = aborted;
    this.counters = counters;
    table().ifPresent(state::claim);
  }

  /** Empty until the first write has created it. */
  public Optional<GuardedTable> table() {
    return GuardedTable.find(context, setup);
  }

  public Optional<WriterLog> log() {
    return table().map(table -> table.writerLog(state.writer()));
  }

  /** What the writer's latest commit carried. */
  public Map<String, String> state() {
    return table().map(table -> state.read(table, table.timeline())).orElse(Map.of());
  }

  /** Writes and commits a batch. */
  public void write(Batch batch) {
    retry(batch.id(), () -> guarded(batch, attempt -> writeRows(batch, attempt)));
  }

  /** Commits a new state without rows, under the mark of a batch that may be in already. */
  public void writeState(Batch batch) {
    new GuardedWrite(context, setup, state.recording(batch, batch.id()))
        .run(
            attempt -> {
              if (table().isEmpty()) {
                call(batch, attempt).config(batch.rows().get());
              }
              HoodieWriteConfig config =
                  HoodieWriteConfig.newBuilder()
                      .withProperties(table().orElseThrow().config().getProps())
                      .withProps(attempt.options())
                      .withProps(Map.of(HoodieWriteConfig.ALLOW_EMPTY_COMMIT.key(), "true"))
                      .build();
              try (StreamClient client = new StreamClient(context, config, counters)) {
                client.commitNothing();
                return true;
              }
            });
  }

  /** Writes a batch into an instant that stays pending. {@code started} hears of each instant. */
  public void stage(Batch batch, Consumer<String> started, Consumer<Staged> save) {
    retry(
        batch.id(),
        () ->
            guarded(
                batch,
                attempt -> {
                  Dataset<Row> rows = batch.rows().get();
                  HudiCall call = call(batch, attempt);
                  Consumer<Staged> keep =
                      staged -> {
                        save.accept(staged);
                        attempt.stage();
                      };
                  return call.write(
                      rows,
                      new StagingClient(context, call.config(rows), counters, started, keep),
                      HudiCall.NO_SYNC);
                }));
  }

  /** Commits a staged batch, or writes its rows again if the instant is lost or has gone stale. */
  public void publish(Batch batch, Staged staged, StructType schema) {
    retry(
        batch.id(),
        () ->
            guarded(
                batch,
                attempt -> {
                  Optional<Timeline> now =
                      table()
                          .map(GuardedTable::timeline)
                          .filter(seen -> seen.isPending(staged.instant()));
                  if (attempt.isRerun() || now.isEmpty()) { // guard: staged-lost
                    LOG.warn(
                        "Staged instant {} of batch {} is lost, so the batch is written again",
                        staged.instant(),
                        batch.id());
                    return writeRows(batch, attempt);
                  }
                  HoodieWriteConfig config =
                      call(batch, attempt).config(spark.createDataFrame(List.<Row>of(), schema));
                  try (StreamClient client = new StreamClient(context, config, counters)) {
                    client.publish(staged, now.orElseThrow());
                  }
                  HudiCall.sync(spark, config);
                  return true;
                }));
  }

  /** Runs an action under the table lock, unless a later run of this writer has taken over. */
  public void asOwner(BiConsumer<GuardedTable, Timeline> action) {
    table()
        .ifPresent(
            table ->
                table.locked(
                    now -> {
                      state.confirm(table);
                      action.accept(table, now);
                      return true;
                    }));
  }

  /** Changes the writer's log in the same way. */
  public void changeLog(Consumer<WriterLog> change) {
    asOwner((table, now) -> change.accept(table.writerLog(state.writer())));
  }

  private void guarded(Batch batch, Function<WriteAttempt, Boolean> body) {
    GuardedWrite write = new GuardedWrite(context, setup, state.recording(batch, batch.id() - 1));
    if (!SaveModes.run(write, setup, to.mode(), body).orElse(true)) {
      throw new HoodieException(
          "Hudi could not write some rows of batch %d; its log has their errors."
              .formatted(batch.id()));
    }
  }

  private boolean writeRows(Batch batch, WriteAttempt attempt) {
    if (attempt.isRerun()) {
      counters.add(Counters.Counter.WRITES_RUN_AGAIN);
    }
    Dataset<Row> rows = batch.rows().get();
    Optional<AvroTypes> types =
        state.writer().equals(WriterLog.STREAMER)
            ? table().flatMap(AvroTypes::of)
            : Optional.empty();
    if (types.isPresent()) {
      HudiCall lenient = call(batch, attempt).with(AvroTypes.OPTIONS);
      Dataset<Row> plain = types.get().plain(rows);
      HoodieWriteConfig config = lenient.config(plain);
      String made = config.getSchema();
      types.get().restore(config, setup.settings());
      return lenient.write(plain, new RetypingClient(context, config, counters, made), Map.of());
    }
    HudiCall call = call(batch, attempt);
    return SaveModes.wipes(setup, to.mode())
        ? call.write(rows)
        : call.write(rows, new StreamClient(context, call.config(rows), counters), Map.of());
  }

  private HudiCall call(Batch batch, WriteAttempt attempt) {
    Map<String, String> options = new HashMap<>(to.options());
    if (state.writer().equals(WriterLog.STREAMER)
        || setup.settings().get(Options.SEMANTICS).equals(Options.EXACTLY_ONCE)) {
      // Even a batch whose rows all fall away has to move the mark.
      options.put(HoodieWriteConfig.ALLOW_EMPTY_COMMIT.key(), "true");
    }
    if (!state.writer().equals(WriterLog.STREAMER)) {
      options.put(HoodieSparkSqlWriter.SPARK_STREAMING_BATCH_ID(), Long.toString(batch.id()));
    }
    return new HudiCall(spark, to.mode(), options, attempt);
  }

  private void retry(long batch, Runnable write) {
    Settings settings = setup.settings();
    Duration pause = settings.get(Options.RETRY_INTERVAL);
    int conflicts =
        settings
            .text(HoodieWriteConfig.NUM_RETRIES_ON_CONFLICT_FAILURES.key())
            .map(Integer::parseInt)
            .orElse(0);
    int tries = 0;
    while (true) {
      try {
        write.run();
        failuresAfterCommit = 0;
        return;
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        Optional<GivewayException> refusal = Failures.find(e, GivewayException.class);
        if (refusal.isPresent()) {
          throw refusal.get();
        }
        if (aborted.getAsBoolean()) {
          throw e;
        }
        if (WriterState.mark(state()) >= batch) { // guard: retried-batch
          asOwner((table, now) -> {}); // The mark may be a successor's.
          tolerate(batch, e);
          return;
        }
        if (Failures.find(e, HoodieWriteConflictException.class).isPresent() && conflicts-- > 0) {
          continue;
        }
        if (settings.get(Options.IGNORE_FAILED_BATCH)
            && !settings.get(Options.SEMANTICS).equals(Options.EXACTLY_ONCE)) {
          LOG.error(
              "Batch {} failed, and is dropped as {} asks",
              batch,
              Options.IGNORE_FAILED_BATCH.key(),
              e);
          return;
        }
        if (++tries >= settings.get(Options.RETRIES)) {
          throw e;
        }
        LOG.warn("Batch {} failed, and is tried again in {} ms", batch, pause.toMillis(), e);
        sleep(pause);
        pause = pause.multipliedBy(2);
      }
    }
  }

  /** The next batch repeats cleaning and metastore sync, so it is the retry. */
  private void tolerate(long batch, Exception failure) {
    if (++failuresAfterCommit >= setup.settings().get(Options.RETRIES)) {
      throw new HoodieException(
          "Batch %d is committed, but a step after the commit, such as cleaning or metastore sync, has failed %d times in a row: %s. Fix that and restart the query; the batch is not written again."
              .formatted(batch, failuresAfterCommit, Failures.describe(failure)),
          failure);
    }
    LOG.warn("Batch {} is committed, but a step after the commit failed", batch, failure);
  }

  private static void sleep(Duration pause) {
    try {
      TimeUnit.MILLISECONDS.sleep(pause.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HoodieException("Interrupted before a batch's next try", e);
    }
  }
}
