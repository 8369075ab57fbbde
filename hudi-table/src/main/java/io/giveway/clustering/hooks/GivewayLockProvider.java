package io.giveway.clustering.hooks;

import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.lock.TableLock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.lock.LockProvider;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StorageConfiguration;

/** The table lock that needs no set-up, on local disk, HDFS and S3. */
public final class GivewayLockProvider implements LockProvider<TableLock> {
  private final TableLock lock;

  public GivewayLockProvider(LockConfiguration config, StorageConfiguration<?> storageConf) {
    Settings settings = Settings.of(config.getConfig());
    this.lock =
        TableLock.of(
            settings.text(HoodieWriteConfig.BASE_PATH.key()).orElseThrow(),
            storageConf.unwrapAs(Configuration.class),
            settings.get(TableOptions.LOCK_LEASE));
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) {
    return lock.tryLock(Duration.ofMillis(unit.toMillis(time)));
  }

  @Override
  public void unlock() {
    lock.unlock();
  }

  @Override
  public TableLock getLock() {
    return lock;
  }

  @Override
  public String getCurrentOwnerLockInfo() {
    return "another writer or clustering job of this table";
  }
}
