package io.giveway.clustering;

import org.apache.hudi.exception.HoodieException;

/** The strategy chose {@link Resolution#WRITE_FAILS}. Nothing of the write was committed. */
public final class WriteRefusedException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public WriteRefusedException(String message) {
    super(message);
  }
}
