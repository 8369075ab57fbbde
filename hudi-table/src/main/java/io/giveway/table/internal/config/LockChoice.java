package io.giveway.table.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.NamedClasses;
import io.giveway.table.internal.disk.SharedClock;
import io.giveway.table.internal.shim.S3Objects;
import io.giveway.table.internal.shim.SparkLine;
import java.io.File;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.common.config.HoodieTimeGeneratorConfig;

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
      Stream.of(
              HUDI + "StorageBasedLockProvider",
              HUDI + "ZookeeperBasedLockProvider",
              "org.apache.hudi.hive.transaction.lock.HiveMetastoreBasedLockProvider",
              "org.apache.hudi.aws.transaction.lock.DynamoDBBasedLockProvider")
          .filter(lock -> !clashesWithGuava(lock))
          .collect(Collectors.joining(", "));

  /** Options that tune a lock or hold a secret. All other options identify the lock. */
  private static final Pattern NOT_IDENTITY =
      Pattern.compile(
          "wait_time|retries|timeout|heartbeat|validity|renew|capacity|billing|conflict|app_id"
              + "|secret|password|token|credential|connection.string|access.?key|account.?key");

  private LockChoice() {}

  public static void check(Settings settings, URI table, Configuration hadoop) {
    String key = TableOptions.LOCK.key();
    String lock = settings.get(TableOptions.LOCK);
    if (UNSAFE.containsKey(lock)) {
      throw new GivewayException(
          "Option %s names %s, which %s. On local disk, HDFS and S3 remove the option; elsewhere name one of: %s."
              .formatted(key, lock, UNSAFE.get(lock), CHOICES));
    }
    if (clashesWithGuava(lock)) {
      throw new GivewayException(
          "Option %s names %s, which does not work with the Guava of Spark %s. On local disk, HDFS and S3 remove the option; elsewhere name one of: %s."
              .formatted(key, lock, SparkLine.SPARK, CHOICES));
    }
    if (lock.equals(TableOptions.DEFAULT_LOCK) && !SCHEMES.contains(table.getScheme())) {
      if (!S3Objects.serves(table, hadoop)) {
        throw needsNamedLock(table, "only Hadoop's S3A gives Giveway conditional writes");
      }
      if (!ConditionalWrites.areHonoured(new Path(table), hadoop)) { // guard: s3-probe
        throw needsNamedLock(table, "this store ignores If-None-Match or If-Match");
      }
    }
    if (!NamedClasses.isVisibleToHudi(lock)) {
      throw new GivewayException(
          "Option %s names %s, which Hudi cannot load. Correct the name, or put the lock's jars in the same place as Hudi's bundle (docs/operations.md lists them)."
              .formatted(key, lock));
    }
  }

  private static boolean clashesWithGuava(String lock) {
    return lock.startsWith(HUDI + "Zookeeper") && !SparkLine.SPARK.equals("3.5");
  }

  private static GivewayException needsNamedLock(URI table, String reason) {
    return new GivewayException(
        "A table on %s:// needs a lock that you name: %s. Set %s to one of: %s; or, if one Spark application does all writing and clustering, %s."
            .formatted(table.getScheme(), reason, TableOptions.LOCK.key(), CHOICES, IN_PROCESS));
  }

  /** Throws if the lock excludes only threads. Commands in their own process call this. */
  public static void requireShared(Settings settings) {
    if (settings.get(TableOptions.LOCK).equals(IN_PROCESS)) {
      throw new GivewayException(
          "Option %s is InProcessLockProvider, which does not exclude the table's writers from this job. Cluster inside the writing application, or give all of them one of: %s."
              .formatted(TableOptions.LOCK.key(), CHOICES));
    }
  }

  /** Returns the table's path with its scheme, without opening a file system. */
  public static URI qualified(String path, Configuration hadoop) {
    URI table = new Path(path).toUri();
    return table.getScheme() != null
        ? table
        : new Path(new Path(FileSystem.getDefaultUri(hadoop)), new File(path).getAbsolutePath())
            .toUri();
  }

  /** Returns the options that identify the lock. */
  public static Map<String, String> identity(Settings settings) {
    Map<String, String> identity = settings.under(PREFIX);
    identity.keySet().removeIf(key -> NOT_IDENTITY.matcher(key.toLowerCase(Locale.ROOT)).find());
    return identity;
  }

  /**
   * Returns a clock skew of 1 ms if all writers share one clock. Hudi sleeps for the skew under the
   * lock after reading the clock; with one clock, 1 ms keeps instant times increasing.
   */
  public static Map<String, String> clockOptions(
      Settings settings, String path, Configuration hadoop) {
    String skew = HoodieTimeGeneratorConfig.MAX_EXPECTED_CLOCK_SKEW_MS.key();
    return settings.text(skew).isEmpty()
            && settings.get(TableOptions.LOCK).equals(TableOptions.DEFAULT_LOCK)
            && SharedClock.isCertain(qualified(path, hadoop))
        ? Map.of(skew, "1")
        : Map.of();
  }
}
