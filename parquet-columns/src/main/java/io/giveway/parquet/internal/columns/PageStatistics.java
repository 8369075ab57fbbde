package io.giveway.parquet.internal.columns;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Finds the statistics of copied pages, from the page index where that is exact enough. */
final class PageStatistics {
  /** Parquet truncates a bound at 64 bytes, or at the last character boundary before that. */
  private static final int MAYBE_CUT = ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH - 4;

  private PageStatistics() {}

  static List<Statistics<?>> of(StoredChunk stored, @Nullable ColumnIndex index, int[] pages)
      throws IOException {
    PrimitiveType type = stored.descriptor.getPrimitiveType();
    List<Statistics<?>> all = new ArrayList<>();
    if (index == null || index.getNullCounts() == null) { // A column with NaN has no index.
      for (int page : pages) {
        all.add(exact(stored, page));
      }
      return all;
    }
    List<Long> nulls = index.getNullCounts();
    List<Boolean> empty = index.getNullPages();
    List<ByteBuffer> least = index.getMinValues();
    List<ByteBuffer> greatest = index.getMaxValues();
    Statistics<?> whole = Statistics.createStats(type);
    for (int page : pages) {
      Statistics.Builder builder =
          Statistics.getBuilderForReading(type).withNumNulls(nulls.get(page));
      if (!empty.get(page)) {
        builder.withMin(bytes(least.get(page))).withMax(bytes(greatest.get(page)));
      }
      all.add(builder.build());
      whole.mergeStatistics(all.get(all.size() - 1));
    }
    // The chunk's bounds go into Hudi's column statistics, so they should not be truncated.
    for (int i = 0; i < pages.length; i++) {
      Statistics<?> page = all.get(i);
      if (page.hasNonNullValue()
          && (mayBeTruncated(page.getMinBytes(), whole.getMinBytes())
              || mayBeTruncated(page.getMaxBytes(), whole.getMaxBytes()))) {
        all.set(i, exact(stored, pages[i]));
      }
    }
    return all;
  }

  private static boolean mayBeTruncated(byte[] bound, byte[] ofChunk) {
    return bound.length >= MAYBE_CUT && Arrays.equals(bound, ofChunk);
  }

  private static Statistics<?> exact(StoredChunk stored, int page) throws IOException {
    Column rows = stored.decode(page);
    return new ValueOrder(stored.descriptor.getPrimitiveType()).statistics(rows, 0, rows.entries);
  }

  private static byte[] bytes(ByteBuffer buffer) {
    return Binary.fromConstantByteBuffer(buffer).getBytes();
  }
}
