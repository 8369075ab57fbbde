package io.giveway.table.internal.config;

import java.time.Duration;

/** The options of writing, heartbeats and the lock. docs/options.md is generated from them. */
public final class TableOptions {
  public static final OptionGroup ALL = new OptionGroup();
  public static final String PREFIX = "hoodie.giveway.";
  public static final String DEFAULT_LOCK = "io.giveway.clustering.hooks.GivewayLockProvider";

  public static final Setting<Integer> DRIVER_BYTES =
      ALL.count(
          PREFIX + "driver.max.bytes",
          0,
          16 << 20,
          "A stream's upsert or insert of up to this many serialized bytes is assigned to files on"
              + " the driver, which needs about ten times as much heap for it. With 0, Spark jobs"
              + " also write the metadata table.");
  public static final Setting<Boolean> SPLICE =
      ALL.flag(
          PREFIX + "splice.enabled",
          "true",
          "Write Parquet base files by column, and [splice](splicing.md) changed rows into them. If"
              + " false, Hudi does [all writing, sorting and metadata](splicing.md#leaving-it-all-to-hudi).");
  public static final Setting<Duration> HEARTBEAT =
      ALL.millis(
          "hoodie.client.heartbeat.interval_in_ms",
          1000,
          60_000,
          "The heartbeat interval of writes and of a plan's owner.");

  public static final Setting<Integer> HEARTBEAT_MISSES =
      ALL.count(
          "hoodie.client.heartbeat.tolerable.misses",
          1,
          2,
          "After this many intervals without a heartbeat, a write or a plan's owner counts as dead.");

  public static final Setting<String> LOCK =
      ALL.className(
          "hoodie.write.lock.provider",
          DEFAULT_LOCK,
          "The table lock. The default works on local disk, HDFS and S3; other stores need"
              + " another.");

  public static final Setting<Duration> LOCK_LEASE =
      ALL.millis(
          PREFIX + "lock.lease.ms",
          1000,
          15_000,
          "On HDFS and S3: how long the default lock outlives a holder that was killed or is stalled.");

  private TableOptions() {}
}
