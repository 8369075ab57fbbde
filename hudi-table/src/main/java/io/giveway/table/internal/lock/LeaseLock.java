package io.giveway.table.internal.lock;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.util.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException;
import org.apache.hadoop.ipc.RemoteException;

/**
 * A lease, for a file system that creates files atomically.
 *
 * <p>Each hold is a file {@code lease.<generation>}, and the highest generation has the lock. Its
 * holder renews the file's modification time, and sets it to {@link #RELEASED} at the end. A rival
 * creates the next generation once the file is released, or once it has seen that time unchanged
 * for a whole lease. So no two clocks are compared, and no process renews another's lease.
 *
 * <p>A holder confirms by renewing and then listing, and a rival takes over by creating and then
 * listing. So at least one of the two sees the other, and gives up.
 *
 * <p>A commit is written to this folder, and renamed into the timeline after a confirmation. Each
 * new holder deletes the commit files here, so an old holder's late rename fails.
 */
final class LeaseLock implements ExpiringLock {

  private static final Pattern NAME = Pattern.compile("lease\\.(\\d{1,18})");
  private static final String COMMIT = "commit.";
  private static final long RELEASED = 1;

  private record Lease(long generation, long modified) {}

  private final FileSystem fs;
  private final Path folder;
  private final Duration duration;

  private final LeaseWatch watch;
  private final TableRuntime runtime;
  private TableRuntime.Use renewal = () -> {};

  private long held;

  LeaseLock(TableRuntime runtime, FileSystem fs, Path folder, Duration duration) {
    this(runtime, fs, folder, duration, new LeaseWatch());
  }

  private LeaseLock(
      TableRuntime runtime, FileSystem fs, Path folder, Duration duration, LeaseWatch watch) {
    this.watch = watch;
    this.fs = fs;
    this.folder = folder;
    this.duration = duration;
    this.runtime = runtime;
  }

  @Override
  public ProcessLock through(FileSystem other, Duration lease) {
    return new LeaseLock(runtime, other, folder, lease, watch);
  }

  @Override
  public synchronized boolean tryAcquire() throws IOException {
    Set<Lease> seen = list();
    Lease latest = latest(seen);
    if (latest.modified() != RELEASED && !hasRunOut(seen)) {
      return false;
    }
    long mine = latest.generation() + 1;
    if (!create(mine)) {
      return false;
    }
    // A slow rival can create a generation that was used and deleted long ago.
    FileStatus[] files = listFiles();
    Set<Lease> leases = leases(files);
    if (latest(leases).generation() != mine) {
      fs.delete(file(mine), false);
      return false;
    }
    boolean renewed =
        leases.stream()
            .anyMatch(
                old ->
                    old.generation() < mine && old.modified() != RELEASED && !seen.contains(old));
    if (renewed) { // guard: lease-renewed
      fs.delete(file(mine), false);
      return false;
    }
    for (FileStatus file : files) {
      if (file.getPath().getName().startsWith(COMMIT)) { // guard: lease-fence
        fs.delete(file.getPath(), false);
      }
    }
    for (Lease old : leases) {
      if (old.generation() < mine) {
        fs.delete(file(old.generation()), false);
      }
    }
    held = mine;
    renewal.close();
    renewal = runtime.every(duration.dividedBy(5), "renew the lease of its lock", this::renew);
    return true;
  }

  @Override
  public synchronized boolean isHeld() throws IOException {
    return touch(System.currentTimeMillis()) && latest(list()).generation() == held;
  }

  @Override
  public boolean commit(Path file, byte[] content) throws IOException {
    Path ready = new Path(folder, COMMIT + UUID.randomUUID());
    try (OutputStream out = fs.create(ready, false)) {
      out.write(content);
    }
    if (isHeld() && fs.rename(ready, file)) {
      return true;
    }
    fs.delete(ready, false);
    return false;
  }

  @Override
  public synchronized void release() throws IOException {
    renewal.close();
    try {
      touch(RELEASED);
    } finally {
      held = 0;
    }
  }

  @Override
  public Duration pollInterval() {
    return Duration.ofMillis(50);
  }

  @Override
  public Optional<LockHold> holder() throws IOException {
    Lease latest = latest(list());
    JsonNode content = latest.modified() == RELEASED ? Json.object() : read(latest);
    return LockHold.of(content)
        .filter(
            hold ->
                System.currentTimeMillis() - latest.modified() < content.path("leaseMs").asLong());
  }

  private synchronized void renew() throws IOException {
    touch(System.currentTimeMillis());
  }

  private boolean touch(long time) throws IOException {
    if (held == 0) {
      return false;
    }
    try {
      fs.setTimes(file(held), time, -1);
      return true;
    } catch (FileNotFoundException takenOver) {
      return false;
    }
  }

  /** All leases must be unchanged: the latest may belong to a rival that is about to give up. */
  private boolean hasRunOut(Set<Lease> leases) throws IOException {
    long still = watch.stillFor(leases).toMillis();
    return still >= duration.toMillis() && still >= holdersDuration(latest(leases));
  }

  /** Returns the holder's lease duration, which may be longer than this process's. */
  private long holdersDuration(Lease lease) throws IOException {
    return read(lease).path("leaseMs").asLong();
  }

  /** Reads a lease. If a rival has taken it over meanwhile, returns one that never expires. */
  private JsonNode read(Lease lease) throws IOException {
    try (InputStream in = fs.open(file(lease.generation()))) {
      return Json.parse(in.readAllBytes());
    } catch (FileNotFoundException takenOver) {
      return Json.object().put("leaseMs", Long.MAX_VALUE);
    }
  }

  private boolean create(long generation) throws IOException {
    try (OutputStream out = fs.create(file(generation), false)) {
      out.write(
          Json.bytes(Json.versioned(LockHold.ofThisProcess()).put("leaseMs", duration.toMillis())));
      return true;
    } catch (FileAlreadyExistsException
        | AlreadyBeingCreatedException
        | FileNotFoundException lost) {
      return false;
    } catch (RemoteException e) {
      if (e.getClassName().equals(AlreadyBeingCreatedException.class.getName())) {
        return false;
      }
      throw e;
    }
  }

  private Set<Lease> list() throws IOException {
    return leases(listFiles());
  }

  private FileStatus[] listFiles() throws IOException {
    try {
      return fs.listStatus(folder);
    } catch (FileNotFoundException firstUse) {
      return new FileStatus[0];
    }
  }

  private static Set<Lease> leases(FileStatus[] files) {
    Set<Lease> leases = new HashSet<>();
    for (FileStatus status : files) {
      Matcher name = NAME.matcher(status.getPath().getName());
      if (name.matches()) {
        leases.add(new Lease(Long.parseLong(name.group(1)), status.getModificationTime()));
      }
    }
    return leases;
  }

  private static Lease latest(Set<Lease> leases) {
    return leases.stream()
        .max(Comparator.comparingLong(Lease::generation))
        .orElse(new Lease(0, RELEASED));
  }

  private Path file(long generation) {
    return new Path(folder, "lease." + generation);
  }
}
