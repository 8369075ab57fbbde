package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.config.Settings;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The event times of a batch.
 *
 * @param greatest the greatest event time of each source partition, in epoch milliseconds
 * @param waiting the source partitions that are known to have more input
 */
public record EventTimes(Map<String, Long> greatest, Set<String> waiting) {
  public static final EventTimes NONE = new EventTimes(Map.of(), Set.of());

  private static final int MAX_SOURCES = 10_000;

  /** Throws if the options name a column that the rows lack, or whose type cannot hold a time. */
  public static void check(Dataset<Row> rows, Settings settings) {
    settings
        .find(PartitionOptions.EVENT_TIME_FIELD)
        .ifPresent(field -> millis(rows, field, settings));
    settings
        .find(PartitionOptions.SOURCE_FIELD)
        .ifPresent(field -> type(rows, PartitionOptions.SOURCE_FIELD.key(), field));
  }

  /** Computes the event times in one Spark job, if the options name an event time column. */
  public static EventTimes of(Dataset<Row> rows, Settings settings) {
    Optional<String> field = settings.find(PartitionOptions.EVENT_TIME_FIELD);
    if (field.isEmpty()) {
      return NONE;
    }
    check(rows, settings);
    if (rows.rdd().getNumPartitions() == 0) {
      return NONE; // Spark cannot reduce an RDD without partitions.
    }
    Column source =
        settings
            .find(PartitionOptions.SOURCE_FIELD)
            .map(name -> functions.coalesce(functions.col(name).cast("string"), functions.lit("")))
            .orElse(functions.lit(""));
    long bound = Instant.now().plus(settings.get(PartitionOptions.MAX_AHEAD)).toEpochMilli();
    Map<String, Long> greatest =
        rows.select(source, millis(rows, field.get(), settings))
            .javaRDD()
            .filter(row -> !row.isNullAt(1) && row.getLong(1) <= bound)
            .mapToPair(row -> new Tuple2<>(row.getString(0), row.getLong(1)))
            .reduceByKeyLocally(Math::max);
    if (greatest.size() > MAX_SOURCES) {
      throw new GivewayException(
          "Option %s names a column with over %d distinct values. Name the column that holds the source's partition."
              .formatted(PartitionOptions.SOURCE_FIELD.key(), MAX_SOURCES));
    }
    return new EventTimes(Map.copyOf(greatest), Set.of());
  }

  private static Column millis(Dataset<Row> rows, String field, Settings settings) {
    DataType type = type(rows, PartitionOptions.EVENT_TIME_FIELD.key(), field);
    Column column = functions.col(field);
    if (type instanceof TimestampType) {
      return functions.unix_millis(column);
    }
    if (!(type instanceof NumericType
        || type instanceof StringType
        || type instanceof DateType
        || type instanceof TimestampNTZType)) {
      throw new GivewayException(
          "Option %s names %s, of type %s. Name a timestamp, a date, a number since the epoch, or text in ISO format."
              .formatted(PartitionOptions.EVENT_TIME_FIELD.key(), field, type.simpleString()));
    }
    ZoneId zone = settings.get(PartitionOptions.ZONE);
    UDF1<@Nullable String, @Nullable Long> read = text -> text == null ? null : parse(text, zone);
    return functions.udf(read, DataTypes.LongType).apply(column.cast("string"));
  }

  /** Parses a time. The digit count of a number gives its unit, from seconds to nanoseconds. */
  private static @Nullable Long parse(String text, ZoneId zone) {
    if (text.matches("\\d{5,19}(\\.\\d+)?|\\d\\.\\d+E\\d\\d?")) {
      BigDecimal number = new BigDecimal(text);
      int digits = number.precision() - number.scale();
      return number
          .movePointLeft(digits <= 11 ? -3 : digits <= 14 ? 0 : digits <= 17 ? 3 : 6)
          .longValue();
    }
    return Catalyst.parseMillis(text, zone);
  }

  private static DataType type(Dataset<Row> rows, String option, String field) {
    try {
      return rows.select(field).schema().fields()[0].dataType();
    } catch (Exception e) { // Spark's AnalysisException is checked, and not declared.
      throw new GivewayException(
          "Option %s names %s, which the rows do not have. Use one of: %s."
              .formatted(option, field, String.join(", ", rows.columns())));
    }
  }
}
