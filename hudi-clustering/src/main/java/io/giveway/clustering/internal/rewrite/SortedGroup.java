package io.giveway.clustering.internal.rewrite;

import io.giveway.clustering.internal.columns.BaseFileCache;
import io.giveway.clustering.internal.columns.Column;
import io.giveway.clustering.internal.columns.ColumnFile;
import io.giveway.clustering.internal.columns.ColumnFileWriter;
import io.giveway.clustering.internal.columns.FileKeys;
import io.giveway.clustering.internal.util.Threshold;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a group in their new order. Only the keys stay in memory: each other column is
 * decoded, reordered and written before the next, unless several row groups will need it.
 */
public final class SortedGroup implements AutoCloseable {
  /** How often a column may be decoded, if the heap has no room for all at once. */
  private static final int MAX_PASSES = 4;

  /** For a row's number and its sort prefix. */
  private static final int ROW_BYTES = 12;

  private final GroupFiles files;
  private final int keyColumn;
  private final boolean keepsAll;
  private final HeapShare heap;
  private final List<Integer> sortColumns;
  private final Map<Integer, Column> kept = new HashMap<>();
  private int @Nullable [] order;

  /** {@code passes} is the number of row groups that will be written. */
  public SortedGroup(GroupFiles files, List<String> sortBy, long passes)
      throws InterruptedException {
    MessageType schema = files.schema();
    this.files = files;
    this.keyColumn = ColumnFile.indexOf(schema, HoodieRecord.RECORD_KEY_METADATA_FIELD);
    this.sortColumns = sortBy.stream().map(name -> RowOrder.find(schema, name)).toList();
    LongSummaryStatistics columns =
        IntStream.range(0, schema.getColumns().size())
            .mapToLong(files::heapBytes)
            .summaryStatistics();
    long working = files.fileBytes() + ROW_BYTES * files.rows() + 2 * columns.getMax();
    long forAll = working + columns.getSum();
    long forKeys =
        working
            + files.heapBytes(keyColumn)
            + sortColumns.stream().mapToLong(files::heapBytes).sum();
    this.keepsAll =
        passes > MAX_PASSES || (passes > 1 && !Threshold.KEPT_COLUMNS_BYTES.isPassedBy(forAll));
    this.heap = new HeapShare(keepsAll ? forAll : forKeys);
  }

  /** Ends the file that has the rows {@code from..to}, and returns its size. */
  public long finish(
      ColumnFileWriter file,
      StoragePath path,
      int from,
      int to,
      Function<Column, Map<String, String>> footer)
      throws IOException {
    Column sorted = column(keyColumn, from, to);
    Column keys = new Column(sorted.descriptor());
    keys.addRows(sorted, 0, to - from); // Without the values of the other files.
    ColumnFileWriter.Written written = file.finish(footer.apply(keys));
    BaseFileCache.put(
        path, written.length(), new BaseFileCache.Entry(written.footer(), new FileKeys(keys)));
    return written.length();
  }

  /** The rows {@code from..to} of the new order. */
  public Column column(int column, int from, int to) throws IOException {
    return reorder(read(column), from, to);
  }

  /** The same for a column that has a row for each of the group's. */
  public Column reorder(Column column, int from, int to) throws IOException {
    if (order == null) {
      List<Column> keys = new ArrayList<>();
      for (int key : sortColumns) {
        keys.add(read(key));
      }
      order = RowOrder.of(keys, Math.toIntExact(files.rows()));
    }
    return column.gather(order, from, to);
  }

  @Override
  public void close() {
    heap.close();
  }

  private Column read(int column) throws IOException {
    Column rows = kept.get(column);
    if (rows == null) {
      rows = files.read(column);
      if (keepsAll || column == keyColumn || sortColumns.contains(column)) {
        kept.put(column, rows);
      }
    }
    return rows;
  }
}
