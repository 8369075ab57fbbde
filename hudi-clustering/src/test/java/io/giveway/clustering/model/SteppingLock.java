package io.giveway.clustering.model;

import io.giveway.clustering.hooks.GivewayLockProvider;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.lock.LockProvider;
import org.apache.hudi.storage.StorageConfiguration;

/** The real lock. An actor yields before it asks for it, and while another has it. */
public final class SteppingLock implements LockProvider<Object> {
  private final GivewayLockProvider real;

  public SteppingLock(LockConfiguration config, StorageConfiguration<?> storage) {
    real = new GivewayLockProvider(config, storage);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) {
    Actor.current().ifPresent(actor -> actor.yieldAt(Optional.empty(), false));
    while (!real.tryLock(0, unit)) {
      Actor.current().orElseThrow().yieldAt(Optional.empty(), true);
    }
    return true;
  }

  @Override
  public void unlock() {
    real.unlock();
  }
}
