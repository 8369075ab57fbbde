package io.giveway.clustering;

import org.apache.hudi.exception.HoodieException;

/** Giveway refused an option, a path or a set-up. The message names the cause and the cure. */
public final class GivewayException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public GivewayException(String message) {
    super(message);
  }
}
