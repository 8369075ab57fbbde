package io.giveway.table.internal.adapter.merge;

import com.google.common.collect.Maps;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.metadata.HoodieIndexVersion;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.hudi.stats.ValueMetadata;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Turns a Parquet footer into column ranges that contain every value of the file.
 *
 * <p>Parquet gives no bounds for a chunk with a NaN or a very long string. Stock Hudi then records
 * zeros or nulls, and data skipping wrongly skips the file. Here such a chunk gets the widest
 * bounds. A NaN counts as infinity: Hudi's reader caches the ranges in Spark, which skips a bound
 * that is NaN.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public final class TrueRanges extends ParquetUtils {
  private static final String GREATEST_TEXT =
      Character.toString(Character.MAX_CODE_POINT).repeat(4);

  @Override
  public List<HoodieColumnRangeMetadata<Comparable>> readColumnStatsFromMetadata(
      ParquetMetadata footer,
      String file,
      Option<List<String>> columns,
      HoodieIndexVersion version) {
    List<HoodieColumnRangeMetadata<Comparable>> ranges = new ArrayList<>();
    for (BlockMetaData group : footer.getBlocks()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        BlockMetaData alone = new BlockMetaData();
        alone.addColumn(chunk);
        super.readColumnStatsFromMetadata(
                new ParquetMetadata(footer.getFileMetaData(), List.of(alone)),
                file,
                columns,
                version)
            .forEach(range -> ranges.add(portable(corrected(range, chunk))));
      }
    }
    return mergeColumnStats(ranges.stream());
  }

  /**
   * Whether a stored range may be a wrong one from stock Hudi, alone or merged with those of other
   * row groups. An uncompressed size of zero marks a safe range: one that this class has checked,
   * or one of a log file, which Hudi computes from the rows.
   */
  public static boolean isInDoubt(HoodieColumnRangeMetadata<Comparable> range) {
    if (range.getTotalUncompressedSize() == 0) {
      return false;
    }
    if (range.getMinValue() instanceof Double || range.getMinValue() instanceof Float) {
      return ((Number) range.getMinValue()).doubleValue() <= 0
          && ((Number) range.getMaxValue()).doubleValue() >= 0;
    }
    return range.getMinValue() == null
        || (range.getMinValue() instanceof String && range.getNullCount() != 0);
  }

  /**
   * Converts a range so that every reader interprets it correctly. The result has no NaN, and its
   * string bounds are valid both in UTF-16 order, in which Hudi merges ranges, and in UTF-8 order,
   * in which Spark compares. Record keys stay unchanged, since an index compares them.
   */
  public static HoodieColumnRangeMetadata<Comparable> portable(
      HoodieColumnRangeMetadata<Comparable> range) {
    if (isNan(range.getMaxValue())) {
      Comparable infinity =
          range.getMaxValue() instanceof Float
              ? (Comparable) Float.POSITIVE_INFINITY
              : (Comparable) Double.POSITIVE_INFINITY;
      return copy(
          range,
          isNan(range.getMinValue()) ? infinity : range.getMinValue(),
          infinity,
          range.getNullCount(),
          0);
    }
    if (!(range.getMinValue() instanceof String least
            && range.getMaxValue() instanceof String greatest)
        || range.getColumnName().equals(HoodieRecord.RECORD_KEY_METADATA_FIELD)) {
      return range;
    }
    return copy(
        range,
        least.substring(0, plainLength(least)),
        plainLength(greatest) == greatest.length() ? greatest : above(greatest),
        range.getNullCount(),
        range.getTotalUncompressedSize());
  }

  /** Applies {@link #portable} to the ranges that Hudi computed from the rows of a log file. */
  public static void makePortable(HoodieWriteStat file) {
    file.getColumnStats()
        .ifPresent(
            ranges ->
                file.setRecordsStats(
                    new HashMap<>(Maps.transformValues(ranges, TrueRanges::portable))));
  }

  /** Converts a numeric range to its column's current type, if that type is wider. */
  public static HoodieColumnRangeMetadata<Comparable> inTypeOf(
      @Nullable Schema column, HoodieColumnRangeMetadata<Comparable> range) {
    if (column == null
        || !(range.getMinValue() instanceof Number least
            && range.getMaxValue() instanceof Number greatest)) {
      return range;
    }
    HoodieIndexVersion version =
        range.getValueMetadata().isV1() ? HoodieIndexVersion.V1 : HoodieIndexVersion.V2;
    List<Comparable> bounds;
    if (column.getLogicalType() instanceof LogicalTypes.Decimal type
        && version == HoodieIndexVersion.V2
        && least instanceof BigDecimal low
        && low.scale() < type.getScale()) {
      bounds =
          List.of(low.setScale(type.getScale()), ((BigDecimal) greatest).setScale(type.getScale()));
    } else if (column.getLogicalType() != null || least instanceof BigDecimal) {
      return range;
    } else {
      bounds =
          switch (column.getType()) {
            case LONG -> List.of(least.longValue(), greatest.longValue());
            case FLOAT -> List.of(least.floatValue(), greatest.floatValue());
            // Hudi converts a float to a double via its decimal digits, and Spark via its bits.
            case DOUBLE ->
                least instanceof Float low
                    ? List.of(
                        (double) Math.nextDown(low), (double) Math.nextUp(greatest.floatValue()))
                    : List.of(least.doubleValue(), greatest.doubleValue());
            case STRING -> List.of("", GREATEST_TEXT);
            default -> List.of((Comparable) least, (Comparable) greatest);
          };
    }
    return HoodieColumnRangeMetadata.<Comparable>create(
        range.getFilePath(),
        range.getColumnName(),
        bounds.get(0),
        bounds.get(1),
        range.getNullCount(),
        range.getValueCount(),
        range.getTotalSize(),
        bounds.get(0).equals(least) ? range.getTotalUncompressedSize() : 0,
        ValueMetadata.getValueMetadata(HoodieSchema.fromAvroSchema(column), version));
  }

  /** The number of leading characters that sort alike in UTF-8 and UTF-16. */
  public static int plainLength(String text) {
    int length = 0;
    while (length < text.length() && text.charAt(length) < Character.MIN_SURROGATE) {
      length++;
    }
    return length;
  }

  private static boolean isNan(@Nullable Object bound) {
    return bound instanceof Number number && Double.isNaN(number.doubleValue());
  }

  private static String above(String text) {
    int last = plainLength(text) - 1;
    while (last >= 0 && text.charAt(last) + 1 == Character.MIN_SURROGATE) {
      last--;
    }
    return last < 0 ? GREATEST_TEXT : text.substring(0, last) + (char) (text.charAt(last) + 1);
  }

  private static HoodieColumnRangeMetadata<Comparable> corrected(
      HoodieColumnRangeMetadata<Comparable> range, ColumnChunkMetaData chunk) {
    Statistics<?> stored = chunk.getStatistics();
    List<Comparable> widest = widest(chunk.getPrimitiveType());
    if (stored.hasNonNullValue() || stored.getNumNulls() == chunk.getValueCount()) {
      return copy(
          range,
          range.getMinValue(),
          range.getMaxValue(),
          range.getNullCount(),
          widest.isEmpty() && range.getMinValue() != null ? range.getTotalUncompressedSize() : 0);
    }
    // With a null count of 1, neither IS NULL nor IS NOT NULL skips a chunk of several rows.
    long nulls =
        stored.isNumNullsSet() ? stored.getNumNulls() : Math.min(1, chunk.getValueCount() - 1);
    return widest.isEmpty() ? range : copy(range, widest.get(0), widest.get(1), nulls, 0);
  }

  /** Returns a type's widest bounds. Empty if Parquet always records bounds or none are used. */
  private static List<Comparable> widest(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case FLOAT -> List.of(Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY);
      case DOUBLE -> List.of(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
      default ->
          LogicalTypeAnnotation.stringType().equals(type.getLogicalTypeAnnotation())
              ? List.of("", GREATEST_TEXT)
              : List.of();
    };
  }

  private static HoodieColumnRangeMetadata<Comparable> copy(
      HoodieColumnRangeMetadata<Comparable> range,
      Comparable least,
      Comparable greatest,
      long nulls,
      long uncompressedSize) {
    return HoodieColumnRangeMetadata.<Comparable>create(
        range.getFilePath(),
        range.getColumnName(),
        least,
        greatest,
        nulls,
        range.getValueCount(),
        range.getTotalSize(),
        uncompressedSize,
        range.getValueMetadata());
  }
}
