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
 * What a file's numbers mean as dates before 1582 and as timestamps before 1900. Spark's reader
 * takes that from keys in the footer.
 */
public enum Calendar {
  /** The Gregorian calendar for all times, as from Spark 3 on. */
  PROLEPTIC,
  /** The Julian calendar until 1582, as in Spark 2. */
  LEGACY,
  /** The footer does not say, so the options of each reader decide. */
  UNSTATED;

  /** The zone in which a file of the legacy calendar has counted its timestamps. */
  public static final String ZONE_KEY = "org.apache.spark.timeZone";

  private static final long FIRST_COMMON_MILLIS =
      Instant.parse("1900-01-01T00:00:00Z").toEpochMilli();
  private static final String VERSION_KEY = "org.apache.spark.version";
  private static final String LEGACY_KEY = "org.apache.spark.legacyDateTime";
  private static final Set<String> KEYS =
      Set.of(VERSION_KEY, LEGACY_KEY, ZONE_KEY, "org.apache.spark.legacyINT96");

  /** The calendar of the Avro records that Hudi makes of Spark's rows. */
  public static Calendar ofRecords(Configuration hadoop) {
    return "LEGACY".equalsIgnoreCase(hadoop.get(SpliceOptions.RECORD_CALENDAR))
        ? LEGACY
        : PROLEPTIC;
  }

  /** What the keys of a footer state. */
  public static Calendar statedBy(Map<String, String> footer) {
    String version = footer.get(VERSION_KEY);
    if (version == null) {
      return UNSTATED;
    }
    return version.compareTo("3.0.0") < 0 || footer.containsKey(LEGACY_KEY) ? LEGACY : PROLEPTIC;
  }

  /** A file's calendar. Empty if its values mean the same in each. */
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

  /** Whether a file's values keep their meaning in a file of this calendar. */
  public boolean suits(ParquetMetadata footer) {
    return of(footer).map(this::equals).orElse(true);
  }

  /** Footer keys that state this calendar, in place of any other. */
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
   * Without a calendar, Spark 3.5 refuses dates before 1582. Only Spark's write support states one.
   */
  public Map<String, String> statedIfMissing(Map<String, String> footer) {
    return statedBy(footer) == UNSTATED ? stated(footer) : footer;
  }

  public static boolean matters(Statistics<?> values) {
    return values.hasNonNullValue()
        && values.genericGetMin() instanceof Number least
        && least.longValue() < firstCommonValue(values.type());
  }

  /** The least value of a type that all calendars agree on. */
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
