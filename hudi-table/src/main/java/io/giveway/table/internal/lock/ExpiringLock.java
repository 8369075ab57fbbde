package io.giveway.table.internal.lock;

import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** A lock that can expire while its holder is still working, so commits need a fence. */
interface ExpiringLock extends ProcessLock {
  /**
   * Creates a commit's file. Either the next holder finds the file or it never appears, however
   * long this process stalls and however late its requests arrive.
   *
   * @return false if the lock is lost, in which case the file is not created
   */
  boolean commit(Path file, byte[] content) throws IOException;
}
