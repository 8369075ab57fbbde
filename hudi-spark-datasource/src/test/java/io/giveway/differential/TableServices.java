package io.giveway.differential;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.differential.Operation.Way;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hudi.HoodieCLIUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.exception.HoodieWriteConflictException;
import org.apache.hudi.table.HoodieSparkTable;
import org.apache.hudi.table.action.HoodieWriteMetadata;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** The jobs that run beside a table's writers, each cut into the pieces that a history orders. */
final class TableServices {
  private final Table table;
  private final Interleaver interleaver;
  private final AtomicInteger plansCommitted = new AtomicInteger();
  private final Set<String> logCompactions = ConcurrentHashMap.newKeySet();
  private volatile Interleaver.@Nullable Job heldPlan;
  private volatile @Nullable Compaction compaction;

  private record Compaction(
      SparkRDDWriteClient<Object> client,
      String instant,
      Columns columns,
      HoodieWriteMetadata<JavaRDD<WriteStatus>> written) {}

  TableServices(Table table, Interleaver interleaver) {
    this.table = table;
    this.interleaver = interleaver;
  }

  void run(Service service, List<Item> rows) {
    switch (service) {
      case SCHEDULE_PLANS -> cluster("op => 'schedule'");
      case START_PLAN -> startPlan();
      case RUN_PLANS -> {
        if (!finishPlans()) {
          cluster("op => 'scheduleAndExecute'");
        }
      }
      case CANCEL_PLANS ->
          Internals.cancelWaitingPlans(table.spark(), table.path(), table.options());
      case ROLL_BACK_COMPACTION -> rollBackCompaction();
      case SCHEDULE_COMPACTION -> withClient(client -> client.scheduleCompaction(Option.empty()));
      case START_COMPACTION -> startCompaction();
      case RETRY_COMPACTION -> {
        startCompaction();
        abandonCompaction();
        startCompaction();
      }
      case FINISH_COMPACTION -> {
        startCompaction();
        commitCompaction();
      }
      case LOG_COMPACTION -> compactLogs();
      case RETRY_LOG_COMPACTION -> {
        failLogCompaction();
        compactLogs();
      }
      case CLEAN -> clean();
      case ARCHIVE -> withClient(SparkRDDWriteClient::archive);
      case EXPIRE -> expire();
      case EXPIRE_SLOWLY -> {
        Interleaver.Job.holdAt(event -> hasDecidedOnRollback());
        expire();
      }
      case SECOND_WRITER -> table.write(Way.UPSERT, rows);
      case STOP_STREAM -> table.stopStream();
    }
  }

  /** Lets a plan that is held go on, for a drop that waits for its removal. */
  void resumePlan() {
    Interleaver.Job held = heldPlan;
    if (held != null) {
      held.proceed();
    }
  }

  /** Also the logs that earlier compactions passed over because a plan had their file groups. */
  void compactEverything() {
    try (SparkRDDWriteClient<Object> client =
        client(
            Map.of(
                "hoodie.table.services.incremental.enabled",
                "false",
                "hoodie.compact.inline.max.delta.commits",
                "0"))) {
      client.scheduleCompaction(Option.empty()).ifPresent(instant -> client.compact(instant, true));
    }
  }

  void rollBack(String commit) {
    // Hudi would first compact the metadata table, and then fail to take the commit out of it.
    try (SparkRDDWriteClient<Object> client =
        client(Map.of("hoodie.metadata.compact.max.delta.commits", "1000"))) {
      client.rollback(commit);
    }
  }

  /** Leaves nothing pending. */
  void finishAll() {
    if (table.isGiveway()) {
      finishPlans();
    }
    finishCompactions();
  }

  void finishCompactions() {
    while (compaction != null || pendingCompaction().isPresent()) {
      startCompaction();
      commitCompaction();
    }
  }

  boolean isLogCompaction(String instant) {
    return logCompactions.contains(instant);
  }

  int plansCommitted() {
    return plansCommitted.get();
  }

  void close() {
    resumePlan();
    abandonCompaction();
  }

  private void cluster(String arguments) {
    table.sql("CALL run_clustering(path => '%s', %s)".formatted(table.path(), arguments)).stream()
        .filter(plan -> plan.getString(2).equals("COMPLETED"))
        .forEach(plan -> plansCommitted.incrementAndGet());
  }

  private void startPlan() {
    if (heldPlan == null) {
      cluster("op => 'schedule'");
      heldPlan =
          interleaver.start(
              () -> {
                Interleaver.Job.holdAt(Set.of("GROUP_PREPARED", "PLAN_REWRITTEN")::contains);
                cluster("op => 'execute', limit => 1");
              });
    }
  }

  /** Whether there were any. */
  private boolean finishPlans() {
    Interleaver.Job held = heldPlan;
    heldPlan = null;
    if (held != null) {
      held.finishAsPartOfCaller();
    }
    boolean pending = Internals.hasPlans(table.spark(), table.path(), table.options());
    if (pending) {
      cluster("op => 'execute'");
    }
    return pending || held != null;
  }

  private Optional<String> pendingCompaction() {
    return table
        .metaClient()
        .getActiveTimeline()
        .filterPendingCompactionTimeline()
        .firstInstant()
        .toJavaOptional()
        .map(HoodieInstant::requestedTime);
  }

  private void startCompaction() {
    Compaction started = compaction;
    if (started != null
        && started.columns().has(Columns.Change.WIDEN)
            == table.columns().has(Columns.Change.WIDEN)) {
      return;
    }
    abandonCompaction(); // Hudi cannot commit one across a widening: its statistics no longer fit.
    Columns columns = table.columns();
    SparkRDDWriteClient<Object> client = client(Map.of());
    Optional<String> instant =
        pendingCompaction().or(() -> client.scheduleCompaction(Option.empty()).toJavaOptional());
    if (instant.isEmpty()) {
      client.close();
      return;
    }
    HoodieWriteMetadata<JavaRDD<WriteStatus>> written = client.compact(instant.get(), false);
    written.getWriteStatuses().count();
    compaction = new Compaction(client, instant.get(), columns, written);
  }

  private void commitCompaction() {
    Compaction started = compaction;
    compaction = null;
    if (started != null) {
      try (SparkRDDWriteClient<Object> client = started.client()) {
        client.commitCompaction(started.instant(), started.written(), Option.empty());
      }
    }
  }

  private void abandonCompaction() {
    Compaction started = compaction;
    compaction = null;
    if (started != null) {
      started.client().close();
      stopHeartbeat(started.instant());
    }
  }

  private void rollBackCompaction() {
    abandonCompaction();
    withClient(
        client -> {
          HoodieSparkTable<Object> hudi =
              HoodieSparkTable.create(client.getConfig(), client.getEngineContext());
          hudi.getActiveTimeline()
              .filterPendingCompactionTimeline()
              .filter(HoodieInstant::isInflight)
              .getInstants()
              .forEach(
                  instant ->
                      hudi.rollbackInflightCompaction(instant, client.getTransactionManager()));
        });
  }

  private void compactLogs() {
    try (SparkRDDWriteClient<Object> client = logCompactor()) {
      Option<String> instant = client.scheduleLogCompaction(Option.empty());
      instant.ifPresent(logCompactions::add);
      try {
        instant.ifPresent(time -> client.logCompact(time, true));
      } catch (HoodieWriteConflictException lostToAWrite) {
        client.rollback(instant.get());
      }
    }
  }

  /** Hudi does not run such a plan again: it rolls it back, and another is scheduled. */
  private void failLogCompaction() {
    try (SparkRDDWriteClient<Object> client = logCompactor()) {
      Option<String> instant = client.scheduleLogCompaction(Option.empty());
      if (instant.isPresent()) {
        client.logCompact(instant.get(), false).getWriteStatuses().count();
        assertThatThrownBy(() -> client.logCompact(instant.get(), true))
            .hasMessageContaining("found an Inflight logcompaction");
      }
    }
  }

  private SparkRDDWriteClient<Object> logCompactor() {
    return client(
        Map.of(
            "hoodie.log.compaction.enable", "true", "hoodie.log.compaction.blocks.threshold", "1"));
  }

  private void expire() {
    HoodieTableMetaClient metaClient = table.metaClient();
    metaClient
        .getCommitsTimeline()
        .filterPendingExcludingCompactionAndLogCompaction()
        .getInstantsAsStream()
        .forEach(write -> stopHeartbeat(write.requestedTime()));
    clean();
  }

  /** Of two of Hudi's cleaners that start one plan at once, one fails. A user runs it again. */
  private void clean() {
    try {
      withClient(SparkRDDWriteClient::clean);
    } catch (HoodieIOException e) {
      if (!(e.getCause() instanceof FileAlreadyExistsException)
          || !e.getMessage().endsWith(".clean.inflight")) {
        throw e;
      }
      withClient(SparkRDDWriteClient::clean);
    }
  }

  /** A heartbeat that has run out is one whose file is old. */
  private void stopHeartbeat(String instant) {
    new File(HoodieTableMetaClient.getHeartbeatFolderPath(table.path()), instant)
        .setLastModified(Instant.now().minus(Duration.ofDays(1)).toEpochMilli());
  }

  private static boolean hasDecidedOnRollback() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("rollback")));
  }

  private void withClient(Consumer<SparkRDDWriteClient<Object>> work) {
    try (SparkRDDWriteClient<Object> client = client(Map.of())) {
      work.accept(client);
    }
  }

  @SuppressWarnings("unchecked") // Hudi's clients take any payload.
  private SparkRDDWriteClient<Object> client(Map<String, String> more) {
    Map<String, String> options = table.options();
    options.put("hoodie.compact.inline.max.delta.commits", "1");
    options.putAll(more);
    return table.isGiveway()
        ? Internals.serviceClient(table.spark(), table.path(), options)
        : (SparkRDDWriteClient<Object>)
            HoodieCLIUtils.createHoodieWriteClient(
                table.spark(), table.path(), Internals.scalaMap(options), scala.Option.empty());
  }
}
