package io.giveway.spark.internal.config;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.TableOptions;
import java.time.Duration;
import java.util.List;

/** The options of rolling files, for every job and sink that writes them. */
public final class FileOptions {
  public static final OptionGroup ALL = new OptionGroup();
  public static final String ROLLING = "sink.rolling-policy.";

  public static final Setting<String> FORMAT =
      ALL.choice("format", List.of("json", "csv", "text"), "The file sink's format.");
  public static final Setting<String> COMPRESSION =
      ALL.choice("compression", List.of("none", "gzip"), "The file sink's compression.");
  public static final Setting<Long> FILE_SIZE =
      ALL.size(ROLLING + "file-size", 1, "128 MB", "A file is published once it has this size.");
  public static final Setting<Duration> ROLLOVER =
      ALL.duration(
          ROLLING + "rollover-interval",
          "30 min",
          "A file is published once it has been open for this long.");
  public static final Setting<Duration> INACTIVITY =
      ALL.duration(
          ROLLING + "inactivity-interval",
          "30 min",
          "A file is published once it has received no rows for this long.");
  public static final Setting<Duration> CHECK =
      ALL.duration(
          ROLLING + "check-interval",
          "1 min",
          "How often the rollover and inactivity intervals are checked.");
  public static final Setting<Long> PART_SIZE =
      ALL.size(
          TableOptions.PREFIX + "s3.part-size",
          5 << 20,
          "5 MB",
          "The minimum part size of a multipart upload to S3. `RecoverableWriter` reads it from the Hadoop configuration.");

  public static final Setting<String> METASTORE_TABLE =
      ALL.text(
          TableOptions.PREFIX + "metastore.table",
          "",
          "For the file sink's `metastore` policy: the table in Spark's catalog to which partitions are added.");

  public static final Setting<Boolean> SKIP_LOST =
      ALL.flag(
          TableOptions.PREFIX + "files.skip-lost",
          "false",
          "Log an error and continue if an unpublished file has been deleted or modified. Its rows may be lost.");

  private FileOptions() {}
}
