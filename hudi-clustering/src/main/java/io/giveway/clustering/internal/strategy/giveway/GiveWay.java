package io.giveway.clustering.internal.strategy.giveway;

import io.giveway.clustering.internal.strategy.Strategy;

/** The default strategy: schedules plans around the files that writes will probably touch. */
public final class GiveWay implements Strategy {
  @Override
  public boolean takesTurns() {
    return false;
  }
}
