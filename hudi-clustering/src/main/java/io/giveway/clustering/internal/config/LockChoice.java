package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.exception.HoodieException;

/** Decides whether the named lock, or the lack of one, is safe for a table. */
public final class LockChoice {
  private static final String PREFIX = "hoodie.write.lock.";
  private static final String HUDI = "org.apache.hudi.client.transaction.lock.";
  private static final String IN_PROCESS = HUDI + "InProcessLockProvider";
  private static final Set<String> SCHEMES =
      Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs");
  private static final Map<String, String> UNSAFE =
      Map.of(
          HUDI + "FileSystemBasedLockProvider",
          "lets any process free it, and outlives a killed holder",
          HUDI + "NoopLockProvider",
          "excludes nobody");
  private static final String CHOICES =
      String.join(
          ", ",
          HUDI + "StorageBasedLockProvider",
          HUDI + "ZookeeperBasedLockProvider",
          "org.apache.hudi.hive.transaction.lock.HiveMetastoreBasedLockProvider",
          "org.apache.hudi.aws.transaction.lock.DynamoDBBasedLockProvider");

  /** Options that tune a lock or hold a secret. The others say which lock it is. */
  private static final Pattern NOT_IDENTITY =
      Pattern.compile(
          "wait_time|retries|timeout|heartbeat|validity|renew|capacity|billing|conflict|app_id"
              + "|secret|password|token|credential|connection.string|access.?key|account.?key");

  private LockChoice() {}

  static void check(Settings settings, URI table) {
    String key = Options.LOCK.key();
    String lock = settings.get(Options.LOCK);
    if (UNSAFE.containsKey(lock)) {
      throw new GivewayException(
          "Option %s names %s, which %s. On local disk and HDFS remove the option; elsewhere name one of: %s."
              .formatted(key, lock, UNSAFE.get(lock), CHOICES));
    }
    if (lock.equals(ClassNames.LOCK) && !SCHEMES.contains(table.getScheme())) {
      throw new GivewayException(
          "A table on %s:// needs a lock that you name. Set %s to one of: %s; or, if one Spark application does all writing and clustering, %s."
              .formatted(table.getScheme(), key, CHOICES, IN_PROCESS));
    }
    try {
      ReflectionUtils.getClass(lock);
    } catch (HoodieException | NoClassDefFoundError e) {
      throw new GivewayException(
          "Option %s names %s, which Hudi cannot load. Correct the name, or put the lock's jars beside Hudi's bundle (docs/operations.md lists them)."
              .formatted(key, lock));
    }
  }

  /** For commands that run in a process of their own. */
  public static void requireShared(Settings settings) {
    if (settings.get(Options.LOCK).equals(IN_PROCESS)) {
      throw new GivewayException(
          "Option %s is InProcessLockProvider, which does not exclude the table's writers from this job. Cluster inside the writing application, or give all of them one of: %s."
              .formatted(Options.LOCK.key(), CHOICES));
    }
  }

  /** The options that say which lock is meant. */
  static Map<String, String> identity(Settings settings) {
    Map<String, String> identity = settings.under(PREFIX);
    identity.keySet().removeIf(key -> NOT_IDENTITY.matcher(key.toLowerCase(Locale.ROOT)).find());
    return identity;
  }
}
