package io.giveway.clustering;

import org.apache.hudi.exception.HoodieException;

/** Giveway refused an option, a path or a setup. The message gives the cause and the fix. */
public final class GivewayException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public GivewayException(String message) {
    super(message);
  }
}
