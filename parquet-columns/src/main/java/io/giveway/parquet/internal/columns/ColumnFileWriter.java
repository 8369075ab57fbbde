package io.giveway.parquet.internal.columns;

import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.TypeUtil;

/**
 * Writes a Parquet file by column, with statistics, page indexes and checksums. For each row group,
 * call {@link #startRowGroup}, write every column in the schema's order, and call {@link
 * #endRowGroup}. Closing the writer before {@link #finish} deletes the file.
 */
@SuppressWarnings("deprecation") // The encodings that version 1 of the format prescribes.
public final class ColumnFileWriter implements Closeable {
  /** A finished file, with its footer as a reader will find it. */
  public record Written(long length, ParquetMetadata footer) {}

  /** Parquet leaves out a chunk's statistics if its two bounds take 4 KB. */
  private static final int BOUND_BYTES = 1024;

  private final StoredFile target;
  private final FileLayout layout;
  private final FileOutput out;
  private final ParquetFileWriter file;
  private final Compression compression = new Compression();
  private final PageEncoder encoder = new PageEncoder();
  private int groupRows;
  private boolean finished;
  private Consumer<Statistics<?>> pageListener = statistics -> {};

  /** Creates the file, which must not exist. */
  public ColumnFileWriter(StoredFile target, MessageType schema, FileLayout layout)
      throws IOException {
    this.target = target;
    this.layout = layout;
    TypeUtil.checkValidWriteSchema(schema);
    out = new FileOutput(target.create());
    file =
        new ParquetFileWriter(
            out,
            schema,
            ParquetFileWriter.Mode.CREATE,
            layout.rowGroupBytes(),
            0,
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
            BOUND_BYTES,
            true);
    file.start();
  }

  public void startRowGroup(int rows) throws IOException {
    groupRows = rows;
    file.startBlock(rows);
  }

  /** Writes all rows of a column as the row group's next chunk. */
  public void write(Column column) throws IOException {
    write(column, 0, column.rows());
  }

  /** Writes the rows {@code from..to} of a column as the row group's next chunk. */
  public void write(Column column, int from, int to) throws IOException {
    Column encoded = Dictionaries.encode(column, from, to, layout.dictionaryBytes());
    startChunk(column.descriptor, to - from, column.firstEntry(to) - column.firstEntry(from));
    if (encoded == null) {
      writePages(column, from, to, Encoding.PLAIN);
    } else {
      writeDictionary(encoded.values);
      writePages(encoded, 0, encoded.rows(), Encoding.PLAIN_DICTIONARY);
    }
    endChunk();
  }

  public void endRowGroup() throws IOException {
    file.endBlock();
  }

  /** Writes the rows from {@code from} on as a row group, if there are any. */
  public void writeRowGroup(List<Column> columns, int from) throws IOException {
    int to = columns.get(0).rows();
    if (from < to) {
      startRowGroup(to - from);
      for (Column column : columns) {
        write(column, from, to);
      }
      endRowGroup();
    }
  }

  /** Sets a listener for the statistics of each page that is written or copied afterwards. */
  public void onEachPage(Consumer<Statistics<?>> listener) {
    pageListener = listener;
  }

  public long position() {
    return out.getPos();
  }

  /** Writes the footer with these keys and Giveway's version, and closes the file. */
  public Written finish(Map<String, String> metadata) throws IOException {
    Bytes end = out.keepRest();
    Map<String, String> signed = new HashMap<>(metadata);
    signed.put(Release.FOOTER_KEY, Release.VERSION);
    file.end(signed);
    finished = true;
    return new Written(out.getPos(), ColumnFile.parseFooter(end.array(), end.size()));
  }

  @Override
  public void close() throws IOException {
    compression.close();
    if (!finished) {
      finished = true;
      out.abandon();
      target.delete();
    }
  }

  FileLayout layout() {
    return layout;
  }

  void startChunk(ColumnDescriptor descriptor, int rows, long entries) throws IOException {
    if (rows != groupRows) {
      throw new IllegalStateException(
          "Column %s has %d rows, but its row group in %s has %d. Please report this bug."
              .formatted(descriptor, rows, target, groupRows));
    }
    file.startColumn(descriptor, entries, layout.codec());
  }

  void endChunk() throws IOException {
    file.endColumn();
  }

  void writeDictionary(Values dictionary) throws IOException {
    BytesInput bytes = compression.compress(layout, dictionary.bytes(), dictionary.size());
    file.writeDictionaryPage(
        new DictionaryPage(
            bytes, dictionary.size(), dictionary.count(), Encoding.PLAIN_DICTIONARY));
  }

  void copyDictionary(Chunk chunk, Chunk.Page page) throws IOException {
    file.writeDictionaryPage(
        new DictionaryPage(
            chunk.compressed(page),
            page.header().getUncompressed_page_size(),
            page.header().getDictionary_page_header().getNum_values(),
            Encoding.PLAIN_DICTIONARY));
  }

  void copyPage(Chunk chunk, Chunk.Page page, int rows, Statistics<?> statistics)
      throws IOException {
    DataPageHeader header = page.header().getData_page_header();
    pageListener.accept(statistics);
    file.writeDataPage(
        page.entries(),
        page.header().getUncompressed_page_size(),
        chunk.compressed(page),
        statistics,
        rows,
        Encoding.valueOf(header.getRepetition_level_encoding().name()),
        Encoding.valueOf(header.getDefinition_level_encoding().name()),
        Encoding.valueOf(header.getEncoding().name()));
  }

  /** Writes rows as pages. With a dictionary encoding, the column's values are the dictionary. */
  void writePages(Column column, int from, int to, Encoding encoding) throws IOException {
    ValueOrder order = new ValueOrder(column.descriptor.getPrimitiveType());
    for (int row = from; row < to; ) {
      int end = pageEnd(column, row, to, encoding);
      int firstEntry = column.firstEntry(row);
      int endEntry = column.firstEntry(end);
      Bytes page =
          encoding == Encoding.PLAIN
              ? encoder.plain(column, firstEntry, endEntry)
              : encoder.ids(column, firstEntry, endEntry);
      Statistics<?> statistics = order.statistics(column, firstEntry, endEntry);
      pageListener.accept(statistics);
      file.writeDataPage(
          endEntry - firstEntry,
          page.size(),
          compression.compress(layout, page.array(), page.size()),
          statistics,
          end - row,
          column.repeated ? Encoding.RLE : Encoding.BIT_PACKED,
          column.optional ? Encoding.RLE : Encoding.BIT_PACKED,
          encoding);
      row = end;
    }
  }

  private int pageEnd(Column column, int from, int to, Encoding encoding) {
    int end = from + Math.min(to - from, layout.pageRows());
    long bytes = encoding == Encoding.PLAIN ? column.plainBytes(from, end) : 0;
    while (bytes > layout.pageBytes() && end > from + 1) {
      end = from + (int) Math.max(1, (end - from) * (long) layout.pageBytes() / bytes);
      bytes = column.plainBytes(from, end);
    }
    return end;
  }
}
