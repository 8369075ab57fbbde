package io.giveway.table.internal.lock;

import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** A lock that runs out while its holder may still be at work, so that commits need a fence. */
interface ExpiringLock extends ProcessLock {
  /**
   * Creates the file of a commit, so that the next holder either finds it or never will, however
   * long this process stalls and however late its requests arrive.
   *
   * @return false if the lock is lost. The file is not created then.
   */
  boolean commit(Path file, byte[] content) throws IOException;
}
