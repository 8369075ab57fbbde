package io.giveway.spark.internal.ingest;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.partition.InputState;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.partition.PartitionState;
import io.giveway.spark.internal.service.ClusteringService;
import io.giveway.spark.internal.service.CompactionService;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Frames;
import io.giveway.spark.internal.write.Batch;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.spark.internal.write.WriterState;
import io.giveway.table.internal.adapter.batch.AnnouncedSync;
import io.giveway.table.internal.util.Failures;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hudi.config.metrics.HoodieMetricsConfig;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a stream into a table, with its services. Only one thread may call it. */
public final class Ingestion implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Ingestion.class);

  private final BooleanSupplier aborted;

  private final TableWriter writer;
  private final ClusteringService clustering;
  private final CompactionService compaction;
  private final Optional<PartitionCommit> partitions;
  private final SparkSession spark;
  private final String path;
  private final Counters counters;
  private final boolean reportsToHudi;
  private Optional<GuardedTable> reported = Optional.empty();
  private Map<String, String> state = Map.of();

  /** Takes over from any earlier run of the writer. The caller closes the counters. */
  public Ingestion(
      SparkSession spark,
      TableWriter.Destination to,
      WriterState identity,
      BooleanSupplier aborted,
      Counters counters) {
    TableSetup setup = to.setup();
    Map<String, String> options = new HashMap<>(to.options());
    if (PartitionCommit.kinds(setup.settings()).contains("metastore")) {
      options.putAll(AnnouncedSync.instead(setup.settings()));
    }
    this.spark = spark;
    this.path = setup.path();
    this.counters = counters;
    this.reportsToHudi = setup.settings().is(HoodieMetricsConfig.TURN_METRICS_ON.key(), "true");
    this.aborted = aborted;

    this.writer =
        new TableWriter(
            spark,
            new TableWriter.Destination(setup, options, to.mode(), to.isQuery()),
            identity,
            aborted,
            counters);
    this.partitions =
        PartitionCommit.of(
            spark, setup.settings(), new TableOutput(spark, setup, identity.writer()), counters);
    this.clustering = new ClusteringService(spark, setup, aborted, counters);
    this.compaction = new CompactionService(spark, setup, aborted, counters);
    reload();
  }

  public TableWriter writer() {
    return writer;
  }

  /** Returns the writer state that the latest commit stored. */
  public Map<String, String> state() {
    return state;
  }

  /** Returns the id of the latest committed batch, or -1 if there is none. */
  public long lastBatch() {
    return WriterState.mark(state);
  }

  /** Tells partition commit that a source partition without new rows is idle rather than unread. */
  public void markCaughtUp() {
    partitions.ifPresent(PartitionCommit::markCaughtUp);
  }

  /** Returns a batch whose commit applies {@code change} to the state and advances partitions. */
  public Batch batch(
      long id,
      Supplier<Dataset<Row>> rows,
      EventTimes times,
      UnaryOperator<Map<String, String>> change) {
    return batch(id, rows, times, change, InputState.FLOWING);
  }

  /** Starts the services that are due after a commit. {@code gap} is the time to the next batch. */
  public void afterCommit(Duration gap) {
    Instant next = Instant.now().plus(gap);
    reload();
    if (!aborted.getAsBoolean()) {
      compaction.afterBatch();
      clustering.afterBatch(Duration.between(Instant.now(), next));
    }
    report();
  }

  /** Changes the writer's state in a commit without rows. */
  public void store(UnaryOperator<Map<String, String>> change, InputState input) {
    try {
      writer.writeState(batch(lastBatch(), spark::emptyDataFrame, EventTimes.NONE, change, input));
    } finally {
      reload();
    }
  }

  /** Does the idle work. Call it whenever the source was polled and had no input. */
  public void whenIdle() {
    partitions.ifPresent(commit -> commit.whenIdle(this::storePartitions));
    clustering.whenIdle();
    report();
  }

  /** Finishes the work that is due. Call it at the end of a run that was not stopped. */
  public void finish(InputState input) {
    compaction.finish();
    partitions.ifPresent(
        commit -> commit.finish(input, () -> store(UnaryOperator.identity(), input), aborted));
    clustering.finish();
    writer.housekeeping().finish();
    report();
  }

  @Override
  public void close() {
    partitions.ifPresent(PartitionCommit::close);
    compaction.close();
    clustering.close();
    writer.housekeeping().close();
  }

  private Batch batch(
      long id,
      Supplier<Dataset<Row>> rows,
      EventTimes times,
      UnaryOperator<Map<String, String>> change,
      InputState input) {
    return new Batch(
        id,
        () -> Frames.withoutMetaFields(rows.get()),
        (before, commit) -> {
          Map<String, String> after = new HashMap<>(change.apply(before));
          if (partitions.isPresent()) {
            String stored = before.getOrDefault(PartitionState.KEY, "");
            after.put(
                PartitionState.KEY,
                partitions
                    .get()
                    .next(stored, commit.getWritePartitionPaths(), times, input)
                    .state());
          }
          return after;
        });
  }

  private void storePartitions() {
    try {
      store(UnaryOperator.identity(), InputState.CAUGHT_UP);
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (aborted.getAsBoolean() || Failures.find(e, GivewayException.class).isPresent()) {
        throw e;
      }
      LOG.warn("{}: cannot record that a partition is complete; this is tried again", path, e);
    }
  }

  private void report() {
    if (reportsToHudi) {
      reported = reported.or(writer::table);
      reported.ifPresent(counters::reportTo);
    }
  }

  private void reload() {
    state = writer.state();
    partitions.ifPresent(commit -> commit.visible(state.getOrDefault(PartitionState.KEY, "")));
  }
}
