package io.giveway.spark.internal.write;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.guard.GuardedWrite;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.Turn;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.service.HousekeepingService;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.support.BatchSchemas;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.spark.internal.support.SaveModes;
import io.giveway.table.internal.adapter.batch.BatchClient;
import io.giveway.table.internal.adapter.batch.HudiBatch;
import io.giveway.table.internal.adapter.batch.HudiDatasource;
import io.giveway.table.internal.adapter.batch.InstantCommitter;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.config.TimelineServer;
import io.giveway.table.internal.table.WriterLog;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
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
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hudi.HoodieSparkSqlWriter;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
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
  /** If true, a batch commits without the rows that Hudi could not write. */
  public static final String COMMIT_ON_ERRORS = "hoodie.internal.giveway.commit.on.errors";

  /** The Avro schema that the rows were read with. */
  public static final String DECLARED_SCHEMA = "hoodie.internal.giveway.declared.schema";

  private static final Logger LOG = LoggerFactory.getLogger(TableWriter.class);

  private final SparkSession spark;
  private final HoodieEngineContext context;
  private final Destination to;
  private final TableSetup setup;
  private final WriterState state;
  private final BooleanSupplier aborted;
  private final Counters counters;
  private final KeptConfig kept;
  private final FailuresAfterCommit failuresAfterCommit;
  private final BatchSchemas schemas;
  private final HousekeepingService housekeeping;
  private Optional<GuardedTable> lastWritten = Optional.empty();

  private boolean hasSchema;

  /**
   * Where and how a writer writes.
   *
   * @param options those for Hudi's datasource writer
   * @param isQuery whether the batches are a Spark query's. Any other writer has no checkpoint but
   *     its commits, and may take over a table with Avro types that Spark lacks.
   */
  public record Destination(
      TableSetup setup, Map<String, String> options, SaveMode mode, boolean isQuery) {}

  /** Claims the writer's name in the table, so that an earlier run of it cannot commit. */
  public TableWriter(
      SparkSession spark,
      Destination to,
      WriterState state,
      BooleanSupplier aborted,
      Counters counters) {
    this.spark = spark;
    this.context = Sessions.context(spark, to.setup().path());
    this.to = to;
    this.setup = to.setup();
    new TableProperties(setup.path(), Sessions.hadoop(spark)).repair();
    this.state = state;
    this.aborted = aborted;
    this.counters = counters;
    this.failuresAfterCommit = new FailuresAfterCommit(setup);
    this.schemas = new BatchSchemas(spark, setup, to.mode());
    this.kept = new KeptConfig(context, this::table);
    this.housekeeping = new HousekeepingService(spark, setup, aborted);
    table().ifPresent(state::claim);
  }

  /** Empty until the first write has created it. */
  public Optional<GuardedTable> table() {
    return GuardedTable.find(context, setup);
  }

  public HousekeepingService housekeeping() {
    return housekeeping;
  }

  public Optional<WriterLog> log() {
    return table().map(table -> table.writerLog(state.writer()));
  }

  /** What the writer's latest commit carried. */
  public Map<String, String> state() {
    Optional<GuardedTable> known = lastWritten.or(this::table);
    lastWritten = Optional.empty();
    return known.map(table -> state.read(table, table.timeline())).orElse(Map.of());
  }

  /** Writes and commits a batch. */
  public void write(Batch batch) {
    accept(batch);
    retry(
        batch, this::awaitTurn, attempt -> writeRows(batch, attempt, instant -> {}, this::commit));
  }

  /**
   * Writes a batch into an instant that stays pending. {@code started} gets each instant's time.
   */
  public StagedCommit stage(Batch batch, Consumer<String> started) {
    accept(batch);
    commitSchema(batch, true);
    return retry(
            batch,
            this::awaitTurn,
            attempt -> {
              StagedCommit staged = writeRows(batch, attempt, started, InstantCommitter::defer);
              attempt.stage();
              return staged;
            })
        .orElseThrow();
  }

  /** Commits a staged batch, or writes its rows again if the instant is lost or has gone stale. */
  public void publish(Batch batch, StagedCommit staged, StructType schema) {
    Dataset<Row> none = spark.createDataFrame(List.<Row>of(), schema);
    retry(
        batch,
        () -> {}, // A turn waits for this very commit.
        attempt -> {
          Optional<Timeline> pending =
              table().map(GuardedTable::timeline).filter(now -> now.isPending(staged.instant()));
          if (pending.isEmpty() && isCommitted(batch)) { // A stop has interrupted an earlier try.
            HudiDatasource.sync(spark, configure(batch, none, attempt, Map.of()));
            return staged;
          }
          if (attempt.isRerun() || pending.isEmpty()) { // guard: staged-lost
            LOG.warn(
                "{}: instant {} is lost, so batch {} is written again",
                setup.path(),
                staged.instant(),
                batch.id());
            return writeRows(batch, attempt, instant -> {}, this::commit);
          }
          try (BatchClient client = client(prepare(batch, none, attempt, Map.of()), attempt)) {
            InstantCommitter committer = new InstantCommitter(spark, client);
            committer.resume(staged, pending.orElseThrow());
            commit(committer, staged);
            return staged;
          }
        });
  }

  /** Commits a new state without rows. The batch's id may be that of the latest commit. */
  public void writeState(Batch batch) {
    new GuardedWrite(context, setup, state.recording(batch, batch.id()), this::awaitTurn)
        .run(
            attempt -> {
              try (BatchClient client =
                  client(
                      new KeptConfig.Prepared(stateConfig(batch, attempt), Optional.empty()),
                      attempt)) {
                new InstantCommitter(spark, client).commitWithoutRows();
                return true;
              }
            });
  }

  /** Runs an action under the table lock, unless a later run of this writer has taken over. */
  public void asLatestRun(BiConsumer<GuardedTable, Timeline> action) {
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

  /** Changes the writer's log under the lock, unless a later run has taken over. */
  public void changeLog(Consumer<WriterLog> change) {
    asLatestRun((table, now) -> change.accept(table.writerLog(state.writer())));
  }

  /**
   * Commits the batch's schema without its rows if the table has commits but no schema: Hudi cannot
   * update a record index there. A staged batch needs an earlier commit in any case, since Hudi
   * takes files from before a table's first commit for committed ones.
   */
  private void commitSchema(Batch batch, boolean evenAsFirstCommit) {
    if (hasSchema || SaveModes.wipes(setup, to.mode())) {
      return;
    }
    Optional<GuardedTable> used = table().filter(table -> !table.timeline().completed().isEmpty());
    if (used.map(table -> table.config().getSchema() == null).orElse(evenAsFirstCommit)) {
      commitNoRows(batch);
    }
    hasSchema = used.isPresent();
  }

  private void accept(Batch batch) {
    schemas.accept(batch.rows().get().schema(), () -> commitNoRows(batch));
  }

  private void commitNoRows(Batch batch) {
    writeState(new Batch(WriterState.mark(state()), batch.rows(), (before, commit) -> before));
  }

  /** The way of every batch with rows: configure, start the instant, choose a writer, write. */
  private StagedCommit writeRows(
      Batch batch,
      WriteAttempt attempt,
      Consumer<String> started,
      BiConsumer<InstantCommitter, StagedCommit> then) {
    if (attempt.isRerun()) {
      counters.add(Counters.Counter.WRITES_RUN_AGAIN);
    }
    Optional<AvroTypes> types = avroTypes();
    UnaryOperator<Dataset<Row>> fit =
        given ->
            types.map(avro -> avro.plain(schemas.fit(given))).orElseGet(() -> schemas.fit(given));
    Dataset<Row> rows = fit.apply(batch.rows().get());
    KeptConfig.Prepared prepared =
        prepare(batch, rows, attempt, types.isEmpty() ? Map.of() : AvroTypes.OPTIONS);
    types.ifPresent(avro -> avro.restore(prepared.config(), setup.settings()));
    try (BatchClient client = client(prepared, attempt)) {
      HudiBatch open =
          HudiBatch.start(client, rows, batch.deletes().map(keys -> keys.map(fit)), to.options());
      started.accept(open.instant());
      BatchWriter.Choice choice = BatchWriter.choose(open, counters);

      StagedCommit staged = choice.writer().write(open);
      WriteErrors.check(batch, staged, setup);
      then.accept(new InstantCommitter(spark, client), staged);
      LOG.info(
          "Batch {} is written {}: instant {}, {} files",
          batch.id(),
          choice.reason(),
          staged.instant(),
          staged.stats().size());
      return staged;
    }
  }

  private void commit(InstantCommitter committer, StagedCommit staged) {
    committer.commit(staged);
    BatchClient client = committer.client();
    if (client.isWarm()) {
      counters.add(Counters.Counter.WARM_BATCHES);
      lastWritten = Optional.of(new GuardedTable(context, client.getConfig()));
      housekeeping.afterCommit(client.getConfig());
    }
  }

  private KeptConfig.Prepared prepare(
      Batch batch, Dataset<Row> rows, WriteAttempt attempt, Map<String, String> more) {
    Supplier<HoodieWriteConfig> derive = () -> configure(batch, rows, attempt, more);
    if (to.mode() != SaveMode.Append) {
      return new KeptConfig.Prepared(derive.get(), Optional.empty());
    }
    Map<String, String> ofAttempt = new HashMap<>(attempt.identity());
    if (to.isQuery()) {
      ofAttempt.put(HoodieSparkSqlWriter.SPARK_STREAMING_BATCH_ID(), Long.toString(batch.id()));
    }
    return kept.prepare(rows.schema(), more, ofAttempt, derive);
  }

  private HoodieWriteConfig configure(
      Batch batch, Dataset<Row> rows, WriteAttempt attempt, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(to.options());
    options.putAll(new KeyColumns(setup, rows.schema()).options());
    options.putAll(more);
    if (!to.isQuery() || isExactlyOnce()) {
      // Even a batch whose rows all fall away has to move the mark.
      options.put(HoodieWriteConfig.ALLOW_EMPTY_COMMIT.key(), "true");
    }
    if (isExactlyOnce()) {
      // The staging client closes before the commit, and would cut these services short.
      options.put(HoodieCleanConfig.ASYNC_CLEAN.key(), "false");
      options.put(HoodieArchivalConfig.ASYNC_ARCHIVE.key(), "false");
    }
    if (to.isQuery()) {
      options.put(HoodieSparkSqlWriter.SPARK_STREAMING_BATCH_ID(), Long.toString(batch.id()));
    }
    return DatasourceWriter.configure(spark, rows, to.mode(), options, attempt);
  }

  /** A commit without rows follows the table's configuration, with the rows' schema if any. */
  private HoodieWriteConfig stateConfig(Batch batch, WriteAttempt attempt) {
    Map<String, String> more = new HashMap<>(attempt.options());
    more.put(HoodieWriteConfig.ALLOW_EMPTY_COMMIT.key(), "true");

    Dataset<Row> rows = schemas.fit(batch.rows().get());
    if (table().isEmpty() || rows.schema().nonEmpty()) {
      Optional<AvroTypes> types = avroTypes();
      HoodieWriteConfig config =
          types
              .map(avro -> configure(batch, avro.plain(rows), attempt, AvroTypes.OPTIONS))
              .orElseGet(() -> configure(batch, rows, attempt, Map.of()));
      types.ifPresent(avro -> avro.restore(config, setup.settings()));
      String schema = config.getSchema();
      if (schema != null && rows.schema().nonEmpty()) {
        more.put(HoodieWriteConfig.AVRO_SCHEMA_STRING.key(), schema);
      }
    }
    return TimelineServer.rebuild(table().orElseThrow().settings().with(more).asMap());
  }

  private Optional<AvroTypes> avroTypes() {
    return to.isQuery()
        ? Optional.empty()
        : AvroTypes.of(table(), Optional.ofNullable(to.options().get(DECLARED_SCHEMA)));
  }

  private BatchClient client(KeptConfig.Prepared prepared, WriteAttempt attempt) {
    if (prepared.warm().isPresent()) {
      attempt.leaveHousekeeping();

    } else {
      housekeeping.awaitIdle();
    }
    return new BatchClient(
        context,
        prepared.config(),
        prepared.warm(),
        ms -> counters.add(Counters.Counter.LOCK_WAIT_MS, ms));
  }

  private void awaitTurn() {
    counters.addPause(Turn.awaitEnd(context, setup));
  }

  private boolean isExactlyOnce() {
    return setup.settings().get(StreamOptions.SEMANTICS).equals(StreamOptions.EXACTLY_ONCE);
  }

  /**
   * Whether the table has the batch. Throws if a newer process has taken over this writer, since
   * the stored batch id may then be that of the other process.
   */
  private boolean isCommitted(Batch batch) {
    if (WriterState.mark(state()) < batch.id()) {
      return false;
    }
    asLatestRun((table, now) -> {});
    return true;
  }

  /**
   * Runs a write under the protocol until it succeeds. Empty if it failed after its commit, or was
   * dropped.
   */
  private Optional<StagedCommit> retry(
      Batch batch, Runnable awaitTurn, Function<WriteAttempt, StagedCommit> body) {
    GuardedWrite write =
        new GuardedWrite(context, setup, state.recording(batch, batch.id() - 1), awaitTurn);
    Settings settings = setup.settings();
    Duration pause = settings.get(StreamOptions.RETRY_INTERVAL);
    String onConflict = HoodieWriteConfig.NUM_RETRIES_ON_CONFLICT_FAILURES.key();
    int conflicts = Integer.parseInt(settings.text(onConflict).orElse("0"));
    int tries = 0;
    while (true) {
      try {
        commitSchema(batch, false);
        Optional<StagedCommit> done = SaveModes.run(write, setup, to.mode(), body);
        failuresAfterCommit.reset();
        return done;
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        Optional<GivewayException> refusal = Failures.find(e, GivewayException.class);
        if (refusal.isPresent()) {
          throw refusal.get();
        }
        if (aborted.getAsBoolean()) {
          throw e;
        }
        if (isCommitted(batch)) { // guard: retried-batch
          failuresAfterCommit.tolerate(batch.id(), e);
          return Optional.empty();
        }
        if (Failures.find(e, HoodieWriteConflictException.class).isPresent() && conflicts-- > 0) {
          continue;
        }
        if (settings.get(StreamOptions.IGNORE_FAILED_BATCH) && !isExactlyOnce()) {
          LOG.error(
              "{}: batch {} failed, and is dropped as {} asks",
              setup.path(),
              batch.id(),
              StreamOptions.IGNORE_FAILED_BATCH.key(),
              e);
          return Optional.empty();
        }
        if (++tries >= settings.get(StreamOptions.RETRIES)) {
          throw e;
        }
        LOG.warn(
            "{}: batch {} failed, and is tried again in {} ms",
            setup.path(),
            batch.id(),
            pause.toMillis(),
            e);
        sleep(pause);
        pause = pause.multipliedBy(2);
      }
    }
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
