package io.giveway.parquet.internal.sort;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.StoredFile;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.parquet.internal.columns.Widening;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;

/** Several Parquet files, read as one table, a column at a time. */
public final class SortInput {
  /** The heap for one entry's levels, value index and offset. */
  private static final int ENTRY_BYTES = 16;

  private final List<ColumnFile> files;
  private final List<BlockMetaData> rowGroups = new ArrayList<>();
  private final Map<Integer, List<String>> labels = new HashMap<>();
  private MessageType schema;

  /**
   * Uses the schema of the file that allows the most nulls.
   *
   * @throws UnsupportedLayoutException if the schemas differ in more than nullability
   */
  public SortInput(List<ColumnFile> files) throws IOException {
    this.files = files;
    schema = files.get(0).schema();
    for (ColumnFile file : files) {
      Optional<String> obstacle = file.obstacle();
      if (obstacle.isPresent()) {
        throw new UnsupportedLayoutException(obstacle.get());
      }
      schema = Widening.fits(file.schema(), schema) ? schema : file.schema();
      rowGroups.addAll(file.footer().getBlocks());
    }
    for (ColumnFile file : files) {
      if (!Widening.fits(file.schema(), schema)) { // guard: group-schemas
        throw new UnsupportedLayoutException("files with different schemas");
      }
    }
  }

  /** Reads the rows under another schema, which may allow more nulls. */
  public void widenTo(MessageType wide) {
    if (!Widening.fits(schema, wide)) {
      throw new UnsupportedLayoutException("lists in the layout of another writer");
    }
    schema = wide;
  }

  /** Replaces the values of a text column: each row gets the label of the file that it is from. */
  public void label(int column, List<String> labelOfEachFile) {
    labels.put(column, labelOfEachFile);
  }

  public MessageType schema() {
    return schema;
  }

  int rows() {
    return Math.toIntExact(rowGroups.stream().mapToLong(BlockMetaData::getRowCount).sum());
  }

  /** The size of the pages. It leaves out the footers, which are most of a small file. */
  long pageBytes() {
    return rowGroups.stream().mapToLong(BlockMetaData::getCompressedSize).sum();
  }

  /** The most heap that the files take once they have been read, without their decoded columns. */
  long fileBytes() {
    return files.stream().mapToLong(ColumnFile::length).sum();
  }

  /** The most heap that a decoded column takes. Its arrays grow by doubling. */
  long heapBytes(int column) {
    return rowGroups.stream()
        .map(group -> group.getColumns().get(column))
        .mapToLong(
            chunk -> 2 * (chunk.getTotalUncompressedSize() + ENTRY_BYTES * chunk.getValueCount()))
        .sum();
  }

  boolean mayKeep(long bytes) {
    return !files.get(0).exceeds(StoredFile.Limit.KEPT_COLUMNS, bytes);
  }

  Column read(int column) throws IOException {
    ColumnDescriptor descriptor = schema.getColumns().get(column);
    List<String> label = labels.get(column);
    Column rows = new Column(descriptor);
    for (int i = 0; i < files.size(); i++) {
      // Close each file after use: there may be more files than the store allows connections.
      try (ColumnFile file = files.get(i)) {
        if (label == null) {
          file.expectFullRead();
          Widening.addTo(rows, schema, file, column);
        } else {
          rows.addAll(Column.constant(descriptor, label.get(i), file.rows()));
        }
      }
    }
    return rows;
  }
}
