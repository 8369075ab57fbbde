package io.giveway.parquet.internal.columns;

import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;

/** Writes the next version of a Parquet file in which few rows change, copying the other pages. */
public final class FileSplice implements Closeable {

  /** The heap for one entry's levels, value index and offset. */
  private static final int ENTRY_BYTES = 16;

  private final ColumnFile file;
  private final MessageType schema;
  private final List<ColumnDescriptor> columns;
  private final List<BlockMetaData> groups;
  private final boolean cachesPages;
  private final Map<Integer, StoredChunk> kept = new HashMap<>();
  private List<Column> hits = List.of();

  /** Prepares a splice to {@code schema}, or throws {@link UnsupportedLayoutException}. */
  public FileSplice(ColumnFile file, MessageType schema) throws IOException {
    this.file = file;
    this.schema = schema;
    this.columns = schema.getColumns();
    this.groups = file.footer().getBlocks();
    Optional<String> obstacle = file.obstacle();
    if (obstacle.isPresent()) {
      throw new UnsupportedLayoutException(obstacle.get());
    }
    if (!Widening.fits(file.schema(), schema)) { // guard: splice-schema
      throw new UnsupportedLayoutException(
          "a changed schema, or lists in the layout of another writer");
    }
    for (BlockMetaData group : groups) {
      for (int column = 0; column < columns.size(); column++) {
        if (columns.get(column).getMaxRepetitionLevel() > 0
            && group.getColumns().get(column).getOffsetIndexReference() == null) {
          throw new UnsupportedLayoutException("lists or maps without a page index");
        }
      }
    }
    cachesPages = !file.exceeds(StoredFile.Limit.KEPT_PAGES, heapBytes());
    file.expectFullRead();
  }

  /** Estimates the heap that all rows would take when decoded. */
  public long heapBytes() {
    return groups.stream()
        .flatMap(group -> group.getColumns().stream())
        .mapToLong(chunk -> chunk.getTotalUncompressedSize() + ENTRY_BYTES * chunk.getValueCount())
        .sum();
  }

  /** Reads the rows at ascending positions, which must be those of the later {@link RowEdits}. */
  public List<Column> read(int[] positions) throws IOException {
    return read(positions, column -> true);
  }

  /** Like {@link #read(int[])}, but reads only the wanted columns. The others stay empty. */
  public List<Column> read(int[] positions, IntPredicate wanted) throws IOException {
    hits = columns.stream().map(Column::new).toList();
    long end = 0;
    for (int group = 0; group < groups.size(); group++) {
      end += groups.get(group).getRowCount();
      for (int column = 0; column < columns.size(); column++) {
        Column rows = hits.get(column);
        if (wanted.test(column) && rows.rows() < positions.length && positions[rows.rows()] < end) {
          chunk(group, column).addRows(positions, rows);
        }
      }
    }
    return hits;
  }

  /**
   * Writes the file's rows with the edits applied, and then the added rows.
   *
   * @param constants by column index, a string that replaces the column's value in every row
   */
  public void writeTo(
      ColumnFileWriter out, RowEdits edits, List<Column> fresh, Map<Integer, String> constants)
      throws IOException {
    int waiting = fresh.get(0).rows() - edits.firstAdded();
    List<RowEdits> byColumn =
        IntStream.range(0, columns.size())
            .mapToObj(i -> hits.isEmpty() ? edits : edits.withoutNoOps(hits.get(i), fresh.get(i)))
            .toList();
    int first = 0;
    for (int group = 0; group < groups.size(); group++) {
      BlockMetaData old = groups.get(group);
      int left = edits.remaining(first, first + (int) old.getRowCount());
      first += (int) old.getRowCount();
      if (left == 0) {
        continue;
      }
      boolean grows =
          group == groups.size() - 1 && old.getCompressedSize() < out.layout().rowGroupBytes();
      int added = grows ? waiting : 0;
      waiting -= added;
      out.startRowGroup(left + added);
      for (int column = 0; column < columns.size(); column++) {
        String constant = constants.get(column);
        if (constant != null) {
          out.write(Column.constant(columns.get(column), constant, left + added));
        } else {
          new ChunkSplice(chunk(group, column), byColumn.get(column), fresh.get(column), added, out)
              .write(file.columnIndex(group, column));
        }
        kept.remove(group * columns.size() + column);
      }
      out.endRowGroup();
    }
    out.writeRowGroup(fresh, fresh.get(0).rows() - waiting);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private StoredChunk chunk(int group, int column) throws IOException {
    StoredChunk chunk = kept.get(group * columns.size() + column);
    if (chunk == null) {
      chunk = new StoredChunk(file, group, column, schema, columns.get(column));
      if (cachesPages) {
        chunk.keepPages();
        kept.put(group * columns.size() + column, chunk);
      }
    }
    return chunk;
  }
}
