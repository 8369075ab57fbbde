package io.giveway.table.internal.lock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.shim.S3Objects;
import io.giveway.table.internal.util.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A lease in one object on S3, which changes only by conditional writes. The object and its fields
 * {@code owner}, {@code expired} and {@code validUntil} are those of Hudi's {@code
 * StorageBasedLockProvider}, so the two exclude each other.
 *
 * <p>Hudi takes a lease over once its own clock is past {@code validUntil}. Giveway's lease also
 * states its duration, and this class takes it over after seeing it unchanged for that long, so two
 * Giveway processes never compare clocks.
 *
 * <p>No condition on one object can guard a write to another. So a commit is decided by a write to
 * the lease, which names a copy of the commit's file. The next holder creates the file from that
 * copy, if it is still missing. A late request from the old holder changes nothing.
 */
final class S3Lock implements ExpiringLock {
  static final String FILE = ".hoodie/.locks/table_lock.json";

  /** What Hudi allows for the difference between two clocks. */
  private static final long CLOCK_DRIFT_MS = 500;

  private static final int MAX_TRIES = 5;

  /** One acquisition of the lock, with a unique owner id. */
  private record Hold(String owner, LockHold process) {}

  /** A commit that is decided: its file within the table, and the name of its copy. */
  private record Decided(String file, String copy) {}

  private final S3Objects s3;
  private final Path table;
  private final Path file;
  private final Duration duration;
  private final LeaseWatch watch;
  private final TableRuntime runtime;
  private TableRuntime.Use renewal = () -> {};

  /** The latest hold that may have reached the store. */
  private Hold hold = newHold();

  /** The version that this process wrote last, for as long as it has the lock. */
  private Optional<String> held = Optional.empty();

  private Optional<Decided> decided = Optional.empty();
  private long writes;

  S3Lock(TableRuntime runtime, S3Objects s3, Path table, Duration duration) {
    this(runtime, s3, table, duration, new LeaseWatch());
  }

  private S3Lock(
      TableRuntime runtime, S3Objects s3, Path table, Duration duration, LeaseWatch watch) {
    this.watch = watch;
    this.table = table;
    this.s3 = s3;
    this.file = new Path(table, FILE);
    this.duration = duration;
    this.runtime = runtime;
  }

  @Override
  public synchronized ProcessLock through(FileSystem fs, Duration lease) {
    S3Lock next = new S3Lock(runtime, S3Objects.of(fs), table, lease, watch);
    next.hold = hold;
    return next;
  }

  @Override
  public synchronized boolean tryAcquire() throws IOException {
    Optional<S3Objects.Version> found = s3.get(file);
    if (found.isPresent() && !isFree(found.get())) { // guard: s3-lease
      return false;
    }
    JsonNode last = found.map(version -> Json.parse(version.content())).orElse(Json.object());
    decided =
        Optional.of(last.path("commit"))
            .filter(JsonNode::isObject)
            .map(commit -> Json.read(commit, Decided.class));
    hold = newHold();
    held = s3.putIf(file, found.map(S3Objects.Version::etag), content(false));
    if (held.isEmpty()) {
      held = ownVersion(); // The refused request may be the retry of one that succeeded.
    }
    if (held.isEmpty()) {
      return false;
    }
    renewal.close();
    renewal = runtime.every(duration.dividedBy(5), "renew the lease of its lock", this::isHeld);
    try {
      finishCommit();

      return true;
    } catch (IOException e) {
      release();
      throw e;
    }
  }

  @Override
  public boolean commit(Path commit, byte[] content) throws IOException {
    finishCommit();
    Decided own =
        new Decided(
            table.toUri().relativize(commit.toUri()).getPath(), UUID.randomUUID().toString());
    create(copyOf(own.copy()), content);
    if (!decide(own)) {
      s3.delete(copyOf(own.copy()));
      return false;
    }
    create(commit, content);
    forget(own);
    return true;
  }

  private synchronized boolean decide(Decided commit) throws IOException {
    decided = Optional.of(commit);
    return rewrite(false);
  }

  /** Creates a decided commit's file. The copy is deleted only after the file exists. */
  private synchronized void finishCommit() throws IOException {
    if (decided.isPresent()) { // guard: s3-fence
      Optional<S3Objects.Version> copy = s3.get(copyOf(decided.get().copy()));
      if (copy.isPresent()) {
        create(new Path(table, decided.get().file()), copy.get().content());
      }
      forget(decided.get());
    }
  }

  private synchronized void forget(Decided commit) throws IOException {
    s3.delete(copyOf(commit.copy()));
    decided = Optional.empty();
  }

  private void create(Path object, byte[] content) throws IOException {
    if (s3.putIf(object, Optional.empty(), content).isEmpty()
        && s3.get(object).filter(found -> Arrays.equals(found.content(), content)).isEmpty()) {
      throw new IOException("The store refuses to create " + object);
    }
  }

  private Path copyOf(String name) {
    return new Path(file.getParent(), "commit-" + name);
  }

  /** Renews the lease, which succeeds only if nobody has taken it over. */
  @Override
  public synchronized boolean isHeld() throws IOException {
    return rewrite(false);
  }

  @Override
  public synchronized void release() throws IOException {
    renewal.close();
    try {
      rewrite(true);
    } finally {
      held = Optional.empty();
    }
  }

  @Override
  public Duration pollInterval() {
    return Duration.ofMillis(100);
  }

  @Override
  public Optional<LockHold> holder() throws IOException {
    return s3.get(file)
        .map(found -> Json.parse(found.content()))
        .filter(lease -> !lease.path("expired").asBoolean() && !isOverdue(lease))
        .flatMap(LockHold::of);
  }

  private boolean isFree(S3Objects.Version found) {
    JsonNode lease = Json.parse(found.content());
    if (!lease.path("validUntil").isNumber()) {
      throw new GivewayException(
          "%s is not a lock that Hudi or Giveway wrote. Stop the table's jobs, and delete it."
              .formatted(file));
    }
    if (lease.path("expired").asBoolean() || isOwn(lease)) {
      return true;
    }
    return lease.has("leaseMs")
        ? watch.stillFor(found.etag()).toMillis() >= lease.path("leaseMs").asLong()
        : isOverdue(lease);
  }

  /** Rewrites the lease. Returns false if the lock is lost. */
  private boolean rewrite(boolean expired) throws IOException {
    for (int tries = 0; held.isPresent(); tries++) {
      if (tries == MAX_TRIES) {
        throw new IOException("The store keeps refusing to rewrite " + file);
      }
      Optional<String> written = s3.putIf(file, held, content(expired));
      if (written.isPresent()) {
        held = written;
        return true;
      }
      held = ownVersion(); // An earlier write may have landed without a reply.
    }
    return false;
  }

  /** Returns the object's ETag if it shows this hold as unexpired. */
  private Optional<String> ownVersion() throws IOException {
    Optional<S3Objects.Version> found = s3.get(file);
    JsonNode lease = found.map(version -> Json.parse(version.content())).orElse(Json.object());
    if (!isOwn(lease) || lease.path("expired").asBoolean()) { // guard: s3-owner
      return Optional.empty();
    }
    return found.map(S3Objects.Version::etag);
  }

  private boolean isOwn(JsonNode lease) {
    return lease.path("owner").asText().equals(hold.owner());
  }

  private static boolean isOverdue(JsonNode lease) {
    return System.currentTimeMillis() - CLOCK_DRIFT_MS > lease.path("validUntil").asLong();
  }

  /** Returns content that differs for each write, since an ETag can be a hash of the content. */
  private byte[] content(boolean expired) {
    ObjectNode lease = Json.versioned(hold.process());
    decided.ifPresent(
        commit -> lease.putObject("commit").put("file", commit.file()).put("copy", commit.copy()));
    return Json.bytes(
        lease
            .put("owner", hold.owner())
            .put("expired", expired)
            .put("validUntil", System.currentTimeMillis() + duration.toMillis())
            .put("leaseMs", duration.toMillis())
            .put("write", ++writes));
  }

  private static Hold newHold() {
    return new Hold(UUID.randomUUID().toString(), LockHold.ofThisProcess());
  }
}
