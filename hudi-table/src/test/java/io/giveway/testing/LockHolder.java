package io.giveway.testing;

import io.giveway.table.internal.lock.TableLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.conf.Configuration;

/**
 * A process that takes a table's lock, with a lease of two seconds, and keeps it. It then reads the
 * files in its further arguments, as a backup would.
 */
public final class LockHolder {
  private LockHolder() {}

  public static void main(String[] args) throws InterruptedException, IOException {
    if (TableLock.of(args[0], new Configuration(), Duration.ofSeconds(2))
        .tryLock(Duration.ofMinutes(1))) {
      for (int i = 1; i < args.length; i++) {
        Files.readAllBytes(Path.of(args[i]));
      }
      System.out.println("holding");
      new CountDownLatch(1).await();
    }
  }
}
