package io.giveway.clustering;

import org.apache.hudi.exception.HoodieException;

/**
 * Thrown by a write that conflicts with a clustering plan, if the strategy returns {@link
 * Resolution#WRITE_FAILS}. The write has committed nothing. Retry it once the plan has ended.
 */
public final class WriteRefusedException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public WriteRefusedException(String message) {
    super(message);
  }
}
