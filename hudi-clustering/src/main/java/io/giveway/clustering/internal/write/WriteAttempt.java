package io.giveway.clustering.internal.write;

import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Refusals;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Timeline;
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
 * One run of a guarded write. Hudi builds our hooks by name and hands them nothing of ours, so the
 * attempt's id travels in the write's options, and the hooks look the attempt up by it.
 */
public final class WriteAttempt implements AutoCloseable {
  /** The option that holds the id. Whatever has it in its options is already guarded. */
  public static final String OPTION = "hoodie.internal.giveway.attempt";

  private static final Logger LOG = LoggerFactory.getLogger(WriteAttempt.class);
  private static final Map<String, WriteAttempt> OPEN = new ConcurrentHashMap<>();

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
  private volatile @Nullable String committing;
  private volatile boolean intercepting;
  private volatile @Nullable String staged;
  private volatile @Nullable RuntimeException explanation;

  WriteAttempt(
      int number, Map<String, String> overrides, Runnable ready, BeforeCommit beforeCommit) {
    this.number = number;
    this.overrides = overrides;
    this.ready = ready;
    this.beforeCommit = beforeCommit;
    OPEN.put(id, this);
  }

  public static Optional<WriteAttempt> of(HoodieWriteConfig config) {
    return Optional.ofNullable(config.getString(OPTION)).map(OPEN::get);
  }

  public static WriteAttempt require(HoodieWriteConfig config) {
    return of(config).orElseThrow(() -> Refusals.missingExtension(config.getBasePath()));
  }

  /** The options to put over the write's own. */
  public Map<String, String> options() {
    Map<String, String> options = new HashMap<>(overrides);
    options.put(OPTION, id);
    return options;
  }

  public boolean isRerun() {
    return number > 1;
  }

  /** Takes note of a client that Hudi has built for this attempt. */
  public void adopt(BaseHoodieClient client) {
    if (intercepting) {
      throw new Intercepted(client.getConfig());
    }
    if (client instanceof SparkRDDWriteClient) {
      clients.add(client);
      InstantSpy.attach(client, this::started);
      ready.run();
      Step.WRITE_READY.reach("");
    }
  }

  /** Runs a write only until Hudi has built its client, and returns that client's configuration. */
  public HoodieWriteConfig interceptConfig(Runnable write) {
    intercepting = true;
    try {
      write.run();
      throw new IllegalStateException("Hudi wrote without building a client");
    } catch (Intercepted built) {
      return built.config;
    } finally {
      intercepting = false;
    }
  }

  /** The latest instant is meant to stay pending. */
  public void stage() {
    staged = instant();
  }

  /** Hudi's own retry after a conflict between writers starts a further instant. */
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
    OPEN.remove(id);
  }

  /** The write has passed its check, and the commit is about to begin. */
  void committing(GuardedTable table, Timeline now, HoodieCommitMetadata metadata) {
    beforeCommit.run(table, now, instant(), metadata);
    committing = instant();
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
}
