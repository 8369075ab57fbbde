package io.giveway.clustering.internal.guard;

import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.ClientFields;
import io.giveway.table.internal.adapter.heartbeat.WriteHeartbeats;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.timeline.Timeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.config.HoodieWriteConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a guarded write. Hudi creates Giveway's hooks by class name and passes them no Giveway
 * object, so the hooks look the attempt up by an id in the write's options.
 */
public final class WriteAttempt implements AutoCloseable {
  /** The option that holds the attempt's id. A write that has this option is already guarded. */
  public static final String OPTION = "hoodie.internal.giveway.attempt";

  private static final Logger LOG = LoggerFactory.getLogger(WriteAttempt.class);

  private static final class Intercepted extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final HoodieWriteConfig config;

    Intercepted(HoodieWriteConfig config) {
      super(null, null, false, false);
      this.config = config;
    }
  }

  private final String id = UUID.randomUUID().toString();
  private final int number;
  private final Map<String, String> overrides;
  private final Runnable ready;
  private final BeforeCommit beforeCommit;
  private final List<String> instants = new CopyOnWriteArrayList<>();
  private final List<BaseHoodieClient> clients = new CopyOnWriteArrayList<>();
  private final List<WriteHeartbeats> heartbeats = new CopyOnWriteArrayList<>();
  private final List<Retention> retentions = new CopyOnWriteArrayList<>();
  private volatile @Nullable String committing;
  private volatile boolean intercepting;
  private volatile boolean cleans = true;
  private volatile @Nullable String staged;
  private volatile @Nullable Timeline scanned;
  private volatile @Nullable RuntimeException explanation;

  WriteAttempt(
      int number, Map<String, String> overrides, Runnable ready, BeforeCommit beforeCommit) {
    this.number = number;
    this.overrides = overrides;
    this.ready = ready;
    this.beforeCommit = beforeCommit;
    open().put(id, this);
  }

  public static Optional<WriteAttempt> of(HoodieWriteConfig config) {
    return Optional.ofNullable(config.getString(OPTION)).map(open()::get);
  }

  public static WriteAttempt require(HoodieWriteConfig config) {
    return of(config).orElseThrow(() -> OptionValidator.missingExtension(config.getBasePath()));
  }

  /** Returns the options that override the write's own. */
  public Map<String, String> options() {
    Map<String, String> options = new HashMap<>(overrides);
    options.putAll(identity());
    return options;
  }

  /** Returns the part of {@link #options} that differs between attempts. */
  public Map<String, String> identity() {
    return Map.of(OPTION, id);
  }

  public boolean isRerun() {
    return number > 1;
  }

  /** Records that the write computes its rows from the table as of this timeline or later. */
  public void scans(Timeline before) {
    scanned = before;
  }

  Optional<Timeline> scanned() {
    return Optional.ofNullable(scanned);
  }

  /** Makes clients built after this call leave cleaning and archiving to {@link Housekeeping}. */
  public void leaveHousekeeping() {
    cleans = false;
  }

  /** Returns the table with the options of the attempt's latest client, if there is one. */
  Optional<GuardedTable> table() {
    return clients.stream()
        .reduce((first, last) -> last)
        .map(client -> new GuardedTable(client.getEngineContext(), client.getConfig()));
  }

  /** Registers a client that Hudi has built for this attempt. */
  public void adopt(BaseHoodieClient client) {
    if (intercepting) {
      throw new Intercepted(client.getConfig());
    }
    if (client instanceof SparkRDDWriteClient) {
      clients.add(client);
      WriteHeartbeats beats =
          new WriteHeartbeats(
              new GuardedTable(client.getEngineContext(), client.getConfig()), this::started);
      heartbeats.add(beats);
      ClientFields.setHeartbeats(client, beats);
      ready.run();
      if (cleans) {
        retentions.add(Retention.start(client));
      }
      ProtocolStep.WRITE_READY.reach("");
    }
  }

  /** Runs a write only until Hudi has built its client, and returns that client's configuration. */
  public HoodieWriteConfig interceptConfig(Runnable write) {
    intercepting = true;
    try {
      write.run();
      throw new IllegalStateException(
          "Hudi ran a write without building a client. Please report this bug.");
    } catch (Intercepted built) {
      return built.config;
    } finally {
      intercepting = false;
    }
  }

  /** Marks the latest instant as staged, so that it is not rolled back when the attempt ends. */
  public void stage() {
    staged = instant();
  }

  /** Records a new instant. Hudi starts one for each retry after a conflict between writers. */
  public void started(String instant) {
    instants.add(instant);
  }

  public String instant() {
    return instants.get(instants.size() - 1);
  }

  /** Keeps an exception that Hudi is about to swallow. */
  public void explain(RuntimeException cause) {
    explanation = cause;
  }

  @Override
  public void close() {
    open().remove(id);
  }

  /** Called when the write has passed the write check, just before its commit. */
  void committing(GuardedTable table, Timeline now, HoodieCommitMetadata metadata) {
    beforeCommit.run(table, now, instant(), metadata);
    retentions.forEach(retention -> retention.extend(now, 1));
    committing = instant();
  }

  /** Throws if the write's heartbeat is lost. */
  void confirmHeartbeat(String write) {
    heartbeats.forEach(beats -> beats.confirm(write));
  }

  boolean hasLostHeartbeat(String write) {
    return heartbeats.stream().anyMatch(beats -> beats.isLost(write));
  }

  boolean isCommitting(String instant) {
    return instant.equals(committing);
  }

  boolean isStaged(String instant) {
    return instant.equals(staged);
  }

  List<String> instants() {
    return instants;
  }

  Optional<RuntimeException> explanation() {
    return Optional.ofNullable(explanation);
  }

  /** After some failures Hudi leaves its client open, and the heartbeat would run for ever. */
  void closeClients() {
    for (BaseHoodieClient client : clients) {
      try {
        client.close();
      } catch (RuntimeException e) {
        LOG.debug("Cannot close the client of a failed write", e);
      }
    }
  }

  private static Map<String, WriteAttempt> open() {
    return Registry.shared(WriteAttempt.class, ConcurrentHashMap::new);
  }
}
