package io.giveway.parquet.internal.sort;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFileWriter;
import io.giveway.parquet.internal.columns.FileLayout;
import io.giveway.parquet.internal.columns.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * Sorts Parquet files into new files of equal row counts, in one thread. It sorts row numbers, and
 * then decodes, reorders and writes one column after another.
 */
public final class FileSorter {
  /** How often a column may be decoded, if the heap has no room for all columns at once. */
  private static final int MAX_PASSES = 4;

  /** The heap for a row's number and its sort prefix. */
  private static final int ROW_BYTES = 12;

  /** A file with at most this many rows is never split because of its size. */
  private static final int MIN_ROWS = 100;

  /**
   * How the sorted rows are divided among files.
   *
   * @param toleratedBytes a file that comes out larger is written again with fewer rows, aiming at
   *     {@code targetBytes}
   */
  public record Sizing(int files, long targetBytes, long toleratedBytes) {}

  /** One new file. */
  public interface Output {
    StoredFile file();

    /** By column index, a string that replaces the column's value in every row of this file. */
    Map<Integer, String> constants();

    /** Throws if the sort is to stop. Called before each column. */
    void checkCancelled();

    /** Ends the file with {@link ColumnFileWriter#finish}, given the file's key column. */
    void finish(ColumnFileWriter writer, Column keys) throws IOException;
  }

  private final SortInput input;
  private final List<Integer> sortColumns;
  private final int keyColumn;
  private final FileLayout layout;
  private final Sizing sizing;
  private final boolean keepsAllColumns;
  private final long heapBytes;
  private final Map<Integer, Column> kept = new HashMap<>();

  /**
   * Plans a sort.
   *
   * @param sortBy column names such as {@code address.city}
   * @throws UnsupportedLayoutException if a sort column is missing or has an unsupported type
   */
  public FileSorter(
      SortInput input, List<String> sortBy, int keyColumn, FileLayout layout, Sizing sizing) {
    this.input = input;
    this.sortColumns = sortBy.stream().map(name -> RowOrder.find(input.schema(), name)).toList();
    this.keyColumn = keyColumn;
    this.layout = layout;
    this.sizing = sizing;
    LongSummaryStatistics columns =
        IntStream.range(0, input.schema().getColumns().size())
            .mapToLong(input::heapBytes)
            .summaryStatistics();
    long working = input.fileBytes() + (long) ROW_BYTES * input.rows() + 2 * columns.getMax();
    long forAll = working + columns.getSum();
    long rowGroups =
        sizing.files() * ceil(ceil(input.pageBytes(), sizing.files()), layout.rowGroupBytes());
    this.keepsAllColumns = rowGroups > MAX_PASSES || (rowGroups > 1 && input.mayKeep(forAll));
    this.heapBytes =
        keepsAllColumns
            ? forAll
            : working
                + input.heapBytes(keyColumn)
                + sortColumns.stream().mapToLong(input::heapBytes).sum();
  }

  /** The most heap that {@link #write} takes. */
  public long heapBytes() {
    return heapBytes;
  }

  /** Writes the sorted rows, requesting one output per file. Writes no file without rows. */
  public void write(Supplier<Output> outputs) throws IOException {
    List<Column> keys = new ArrayList<>();
    for (int column : sortColumns) {
      keys.add(read(column));
    }
    int[] order = RowOrder.of(keys, input.rows());
    int rowsPerFile = (int) ceil(order.length, sizing.files());
    for (int from = 0; from < order.length; ) {
      Output output = outputs.get();
      for (boolean finished = false; !finished; ) {
        int to = from + Math.min(rowsPerFile, order.length - from);
        try (ColumnFileWriter file = new ColumnFileWriter(output.file(), input.schema(), layout)) {
          writeRows(file, output, order, from, to);
          finished = file.position() <= sizing.toleratedBytes() || to - from <= MIN_ROWS;
          if (finished) {
            Column sorted = read(keyColumn).gather(order, from, to);
            Column ownKeys = new Column(sorted.descriptor());
            ownKeys.addRows(sorted, 0, to - from); // A copy, without the values of other files.
            output.finish(file, ownKeys);
            from = to;
          } else {
            double fitting = (double) (to - from) * sizing.targetBytes() / file.position();
            rowsPerFile = (int) Math.max(MIN_ROWS, Math.min(to - from - 1, fitting));
          }
        }
      }
    }
  }

  private void writeRows(ColumnFileWriter file, Output output, int[] order, int from, int to)
      throws IOException {
    List<ColumnDescriptor> columns = input.schema().getColumns();
    long bytes = (long) ((double) input.pageBytes() * (to - from) / order.length);
    long groupRows = ceil(to - from, ceil(bytes, layout.rowGroupBytes()));
    for (int first = from, end; first < to; first = end) {
      end = (int) Math.min(to, first + groupRows);
      file.startRowGroup(end - first);
      for (int column = 0; column < columns.size(); column++) {
        output.checkCancelled();
        String constant = output.constants().get(column);
        file.write(
            constant == null
                ? read(column).gather(order, first, end)
                : Column.constant(columns.get(column), constant, end - first));
      }
      file.endRowGroup();
    }
  }

  private Column read(int column) throws IOException {
    Column rows = kept.get(column);
    if (rows == null) {
      rows = input.read(column);
      if (keepsAllColumns || column == keyColumn || sortColumns.contains(column)) {
        kept.put(column, rows);
      }
    }
    return rows;
  }

  private static long ceil(long dividend, long divisor) {
    return Math.max(1, (dividend + divisor - 1) / divisor);
  }
}
