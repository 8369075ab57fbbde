package io.giveway.table.internal.files;

import io.giveway.table.internal.config.SpliceOptions;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * The calendar of a file's dates before 1582 and timestamps before 1900 ("old dates"). Spark's
 * reader finds it in the footer's keys.
 */
public enum Calendar {
  /** The Gregorian calendar for all times, as from Spark 3 on. */
  PROLEPTIC,
  /** The Julian calendar until 1582, as in Spark 2. */
  LEGACY,
  /** The footer does not say, so the options of each reader decide. */
  UNSTATED;

  /** The footer key for the time zone of a legacy file's timestamps. */
  public static final String ZONE_KEY = "org.apache.spark.timeZone";

  private static final long FIRST_COMMON_MILLIS =
      Instant.parse("1900-01-01T00:00:00Z").toEpochMilli();
  private static final String VERSION_KEY = "org.apache.spark.version";
  private static final String LEGACY_KEY = "org.apache.spark.legacyDateTime";
  private static final Set<String> KEYS =
      Set.of(VERSION_KEY, LEGACY_KEY, ZONE_KEY, "org.apache.spark.legacyINT96");

  /** Returns the calendar of the Avro records that Hudi makes from Spark's rows. */
  public static Calendar ofRecords(Configuration hadoop) {
    return "LEGACY".equalsIgnoreCase(hadoop.get(SpliceOptions.RECORD_CALENDAR))
        ? LEGACY
        : PROLEPTIC;
  }

  /** Returns the calendar that a footer's keys state. */
  public static Calendar statedBy(Map<String, String> footer) {
    String version = footer.get(VERSION_KEY);
    if (version == null) {
      return UNSTATED;
    }
    return version.compareTo("3.0.0") < 0 || footer.containsKey(LEGACY_KEY) ? LEGACY : PROLEPTIC;
  }

  /** Returns a file's calendar, or empty if its values mean the same in every calendar. */
  public static Optional<Calendar> of(ParquetMetadata footer) {
    return footer.getBlocks().stream()
        .flatMap(group -> group.getColumns().stream())
        .filter(chunk -> chunk.getStatistics().getNumNulls() != chunk.getValueCount())
        .filter(
            chunk ->
                chunk.getStatistics().hasNonNullValue()
                    ? matters(chunk.getStatistics())
                    : firstCommonValue(chunk.getPrimitiveType()) > Long.MIN_VALUE)
        .findAny()
        .map(chunk -> statedBy(footer.getFileMetaData().getKeyValueMetaData()));
  }

  /** Returns whether a file's values keep their meaning in a file of this calendar. */
  public boolean suits(ParquetMetadata footer) {
    return of(footer).map(this::equals).orElse(true);
  }

  /** Returns the footer's keys, changed to state this calendar. */
  public Map<String, String> stated(Map<String, String> footer) {
    Map<String, String> keys = new HashMap<>(footer);
    keys.keySet().removeAll(KEYS);
    if (this != UNSTATED) {
      keys.put(VERSION_KEY, org.apache.spark.package$.MODULE$.SPARK_VERSION());
    }
    if (this == LEGACY) {
      keys.put(LEGACY_KEY, "");
    }
    return keys;
  }

  /**
   * States this calendar if the footer has none, since Spark 3.5 refuses dates before 1582 without
   * one. Only Spark's write support states a calendar by itself.
   */
  public Map<String, String> statedIfMissing(Map<String, String> footer) {
    return statedBy(footer) == UNSTATED ? stated(footer) : footer;
  }

  public static boolean matters(Statistics<?> values) {
    return values.hasNonNullValue()
        && values.genericGetMin() instanceof Number least
        && least.longValue() < firstCommonValue(values.type());
  }

  /** Returns the lowest value of a type on which all calendars agree. */
  private static long firstCommonValue(PrimitiveType type) {
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
      return Long.MAX_VALUE;
    } else if (LogicalTypeAnnotation.dateType().equals(meaning)) {
      return LocalDate.of(1582, 10, 15).toEpochDay();
    } else if (meaning instanceof TimestampLogicalTypeAnnotation time && time.isAdjustedToUTC()) {
      return FIRST_COMMON_MILLIS
          * (time.getUnit() == LogicalTypeAnnotation.TimeUnit.MILLIS ? 1 : 1000);
    }
    return Long.MIN_VALUE;
  }
}
