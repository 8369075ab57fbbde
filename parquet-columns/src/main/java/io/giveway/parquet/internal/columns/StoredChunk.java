package io.giveway.parquet.internal.columns;

import java.io.IOException;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A column chunk of the file being spliced. Decodes its pages with the new file's schema. */
final class StoredChunk {
  final Chunk chunk;
  final ColumnChunkMetaData metadata;

  /** The column in the new file. */
  final ColumnDescriptor descriptor;

  /** Whether an earlier release may have left values in the dictionary that no row has. */
  final boolean mayHaveDeadEntries;

  final boolean fitsInMemory;

  private final MessageType stored;
  private final MessageType wanted;

  /** The position in the file of each page's first row, followed by the end of the last page. */
  private final int[] starts;

  private final @Nullable Column[] decoded;
  private boolean cachesPages;

  StoredChunk(
      ColumnFile file, int group, int column, MessageType wanted, ColumnDescriptor descriptor)
      throws IOException {
    this.chunk = file.chunk(group, column);
    this.metadata = file.metadata(group, column);
    this.descriptor = descriptor;
    this.stored = file.schema();
    this.wanted = wanted;
    this.fitsInMemory =
        !file.exceeds(StoredFile.Limit.WHOLE_CHUNK, metadata.getTotalUncompressedSize());
    this.mayHaveDeadEntries =
        !file.footer().getFileMetaData().getKeyValueMetaData().containsKey(Release.FOOTER_KEY);
    List<BlockMetaData> groups = file.footer().getBlocks();
    int pages = chunk.pages.size();
    int first = (int) groups.stream().limit(group).mapToLong(BlockMetaData::getRowCount).sum();
    OffsetIndex index =
        descriptor.getMaxRepetitionLevel() > 0 ? file.offsetIndex(group, column) : null;
    starts = new int[pages + 1];
    starts[0] = first;
    for (int page = 1; page < pages; page++) {
      starts[page] =
          index == null
              ? starts[page - 1] + chunk.pages.get(page - 1).entries()
              : first + (int) index.getFirstRowIndex(page);
    }
    starts[pages] = first + (int) groups.get(group).getRowCount();
    decoded = new Column[pages];
  }

  /** Caches each page that is decoded after this call. */
  void keepPages() {
    cachesPages = true;
  }

  int pages() {
    return decoded.length;
  }

  /** Returns the first row of a page, or the end of the last page for {@code page == pages()}. */
  int start(int page) {
    return starts[page];
  }

  /** Whether a page's bytes mean the same in the new file. */
  boolean canCopyTo(FileLayout layout) {
    return chunk.codec == layout.codec()
        && chunk.descriptor.getMaxDefinitionLevel() == descriptor.getMaxDefinitionLevel();
  }

  Column decode(int page) throws IOException {
    Column rows = decoded[page];
    if (rows == null) {
      rows = Widening.widen(chunk.decode(chunk.pages.get(page)), stored, wanted, descriptor);
      if (rows.rows() != starts[page + 1] - starts[page]) {
        throw new ParquetDecodingException(
            "The row count of a page of column " + descriptor + " does not match the footer");
      }
      decoded[page] = cachesPages ? rows : null;
    }
    return rows;
  }

  Column decodeAll() throws IOException {
    Column rows = new Column(chunk.descriptor);
    chunk.addTo(rows);
    return Widening.widen(rows, stored, wanted, descriptor);
  }

  /** Adds this chunk's rows at the ascending {@code positions} to the target. */
  void addRows(int[] positions, Column target) throws IOException {
    for (int page = 0; page < pages() && target.rows() < positions.length; page++) {
      if (positions[target.rows()] < starts[page + 1]) {
        Column rows = decode(page);
        while (target.rows() < positions.length && positions[target.rows()] < starts[page + 1]) {
          int row = positions[target.rows()] - starts[page];
          target.addRows(rows, row, row + 1);
        }
      }
    }
  }
}
