package io.giveway.table.internal.lock;

import io.giveway.table.internal.shim.S3Objects;
import java.io.ByteArrayInputStream;
import java.lang.reflect.Constructor;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.client.transaction.lock.StorageBasedLockProvider;
import org.apache.hudi.client.transaction.lock.StorageLockClient;
import org.apache.hudi.client.transaction.lock.metrics.HoodieLockMetrics;
import org.apache.hudi.client.transaction.lock.models.HeartbeatManager;
import org.apache.hudi.client.transaction.lock.models.LockGetResult;
import org.apache.hudi.client.transaction.lock.models.LockProviderHeartbeatManager;
import org.apache.hudi.client.transaction.lock.models.LockUpsertResult;
import org.apache.hudi.client.transaction.lock.models.StorageLockData;
import org.apache.hudi.client.transaction.lock.models.StorageLockFile;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.util.Functions.Function3;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.Pair;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hudi's own lock provider, over Giveway's requests: Hudi's client for S3 is not in its bundle. */
record HudiStorageLock(S3Objects s3, Path file) implements StorageLockClient {
  static StorageBasedLockProvider on(S3Objects s3, Path table) throws ReflectiveOperationException {
    TypedProperties options = new TypedProperties();
    options.setProperty("hoodie.base.path", table.toString());
    Function3<String, Long, Supplier<Boolean>, HeartbeatManager> heartbeats =
        LockProviderHeartbeatManager::new;
    Function3<String, String, TypedProperties, StorageLockClient> clients =
        (owner, file, unused) -> new HudiStorageLock(s3, new Path(file));
    Constructor<StorageBasedLockProvider> constructor =
        StorageBasedLockProvider.class.getDeclaredConstructor(
            String.class,
            TypedProperties.class,
            Function3.class,
            Function3.class,
            Logger.class,
            HoodieLockMetrics.class);
    constructor.setAccessible(true);
    return constructor.newInstance(
        "hudi", options, heartbeats, clients, LoggerFactory.getLogger(HudiStorageLock.class), null);
  }

  static StorageLockFile parse(S3Objects.Version found) {
    return StorageLockFile.createFromStream(
        new ByteArrayInputStream(found.content()), found.etag());
  }

  @Override
  public Pair<LockUpsertResult, Option<StorageLockFile>> tryUpsertLockFile(
      StorageLockData lease, Option<StorageLockFile> previous) {
    Optional<String> etag = previous.toJavaOptional().map(StorageLockFile::getVersionId);
    Optional<StorageLockFile> written =
        Uncheck.get(() -> s3.putIf(file, etag, StorageLockFile.toByteArray(lease)))
            .map(next -> new StorageLockFile(lease, next));
    return Pair.of(
        written.isPresent() ? LockUpsertResult.SUCCESS : LockUpsertResult.ACQUIRED_BY_OTHERS,
        Option.fromJavaOptional(written));
  }

  @Override
  public Pair<LockGetResult, Option<StorageLockFile>> readCurrentLockFile() {
    Optional<StorageLockFile> found = Uncheck.get(() -> s3.get(file)).map(HudiStorageLock::parse);
    return Pair.of(
        found.isPresent() ? LockGetResult.SUCCESS : LockGetResult.NOT_EXISTS,
        Option.fromJavaOptional(found));
  }

  /** Hudi reads the settings of its audit log with this. There are none. */
  @Override
  public Option<String> readObject(String path, boolean checkFirst) {
    return Option.empty();
  }

  @Override
  public boolean writeObject(String path, String content) {
    return false;
  }

  @Override
  public void close() {}
}
