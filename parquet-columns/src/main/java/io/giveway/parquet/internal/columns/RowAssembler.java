package io.giveway.parquet.internal.columns;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Assembles columns into records, with Parquet's own record reader. */
public final class RowAssembler {
  private static final int PAGE_ROWS = 1024;

  private RowAssembler() {}

  /** Returns a reader with one record for each row of the columns. */
  public static <R> RecordReader<R> of(
      MessageType schema, List<Column> columns, RecordMaterializer<R> materializer) {
    Map<ColumnDescriptor, PageReader> pages = new HashMap<>();
    columns.forEach(column -> pages.put(column.descriptor, new Pages(column)));
    return new ColumnIOFactory()
        .getColumnIO(schema)
        .getRecordReader(
            new PageReadStore() {
              @Override
              public PageReader getPageReader(ColumnDescriptor column) {
                return Objects.requireNonNull(pages.get(column));
              }

              @Override
              public long getRowCount() {
                return columns.get(0).rows();
              }
            },
            materializer);
  }

  private static final class Pages implements PageReader {
    private final Column column;
    private int row;

    Pages(Column column) {
      this.column = column;
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
      return null;
    }

    @Override
    public long getTotalValueCount() {
      return column.entries;
    }

    @Override
    public DataPage readPage() {
      int from = column.firstEntry(row);
      row = Math.min(column.rows(), row + PAGE_ROWS);
      int to = column.firstEntry(row);
      Bytes page = new PageEncoder().plain(column, from, to); // Records may keep the array.
      return new DataPageV1(
          BytesInput.from(page.array(), 0, page.size()),
          to - from,
          page.size(),
          Statistics.createStats(column.descriptor.getPrimitiveType()),
          Encoding.RLE,
          Encoding.RLE,
          Encoding.PLAIN);
    }
  }
}
