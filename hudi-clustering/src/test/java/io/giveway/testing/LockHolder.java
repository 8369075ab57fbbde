package io.giveway.testing;

import io.giveway.clustering.internal.lock.TableLock;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.conf.Configuration;

/** A process that takes a table's lock, with a lease of two seconds, and keeps it. */
public final class LockHolder {
  private LockHolder() {}

  public static void main(String[] args) throws InterruptedException {
    if (TableLock.of(args[0], new Configuration(), Duration.ofSeconds(2))
        .tryLock(Duration.ofMinutes(1))) {
      System.out.println("holding");
      new CountDownLatch(1).await();
    }
  }
}
