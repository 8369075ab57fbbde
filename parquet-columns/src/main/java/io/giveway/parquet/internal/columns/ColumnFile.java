package io.giveway.parquet.internal.columns;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Parquet file by column, for one thread. The file is opened at most once, when its bytes
 * are first needed. Columns are numbered as in {@link MessageType#getColumns}.
 */
@SuppressWarnings("ByteBufferBackingArray") // Its buffers wrap whole arrays.
public final class ColumnFile implements Closeable {
  private static final int TAIL_BYTES = 64 * 1024;

  private static final Set<String> ENCODINGS =
      Set.of("PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED");

  private final StoredFile source;
  private final long length;
  private final Compression compression = new Compression();
  private @Nullable SeekableInputStream in;
  private @Nullable ParquetMetadata footer;
  private @Nullable List<ColumnDescriptor> columns;

  /** The cached last bytes of the file, possibly all of it. */
  private byte[] tail = new byte[0];

  public ColumnFile(StoredFile source, long length) {
    this.source = source;
    this.length = length;
  }

  public ColumnFile(StoredFile source, long length, ParquetMetadata footer) {
    this(source, length);
    this.footer = footer;
  }

  public long length() {
    return length;
  }

  public boolean exceeds(StoredFile.Limit limit, long bytes) {
    return source.exceeds(limit, bytes);
  }

  /** Hints that most columns will be read. A small file is then fetched in one request. */
  public void expectFullRead() throws IOException {
    if (!exceeds(StoredFile.Limit.LOADED_FILE, length)) {
      loadTail(length);
    }
  }

  /** Returns the footer. Throws {@link UnsupportedLayoutException} if the file is encrypted. */
  public ParquetMetadata footer() throws IOException {
    if (footer == null) {
      loadTail(Math.min(length, TAIL_BYTES));
      String magic =
          length < 12 ? "" : new String(tail, tail.length - 4, 4, StandardCharsets.US_ASCII);
      if (magic.equals(ParquetFileWriter.EF_MAGIC_STR)) {
        throw new UnsupportedLayoutException("encryption");
      }
      if (!magic.equals(ParquetFileWriter.MAGIC_STR)) {
        throw new IOException(source + " is not a Parquet file of " + length + " bytes");
      }
      loadTail(LittleEndian.getInt(tail, tail.length - 8) + 8L);
      footer = parseFooter(tail, tail.length);
    }
    return footer;
  }

  public MessageType schema() throws IOException {
    return footer().getFileMetaData().getSchema();
  }

  public int rows() throws IOException {
    return Math.toIntExact(
        footer().getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum());
  }

  /** Returns why this module cannot rewrite the file without loss, if the footer shows a reason. */
  public Optional<String> obstacle() throws IOException {
    for (BlockMetaData group : footer().getBlocks()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        if (chunk.getEncodingStats() != null && chunk.getEncodingStats().usesV2Pages()) {
          return Optional.of("version 2 pages");
        }
        if (chunk.getBloomFilterOffset() > 0) {
          return Optional.of("Parquet's Bloom filters");
        }
        for (Encoding encoding : chunk.getEncodings()) {
          if (!ENCODINGS.contains(encoding.name())) {
            return Optional.of("the encoding " + encoding);
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Returns the index of a top-level primitive column, or -1. */
  public static int indexOf(MessageType schema, String field) {
    List<String[]> paths = schema.getPaths();
    for (int i = 0; i < paths.size(); i++) {
      if (paths.get(i).length == 1 && paths.get(i)[0].equals(field)) {
        return i;
      }
    }
    return -1;
  }

  public Column read(int column) throws IOException {
    Column result = new Column(descriptor(column));
    addTo(result, column);
    return result;
  }

  /** Adds all rows of a column to {@code target}, which has the same type and levels. */
  public void addTo(Column target, int column) throws IOException {
    int expected = target.rows() + rows();
    for (int group = 0; group < footer().getBlocks().size(); group++) {
      chunk(group, column).addTo(target);
    }
    if (target.rows() != expected) {
      throw new IOException(
          "%s is damaged: the row count of column %s does not match the footer"
              .formatted(source, descriptor(column)));
    }
  }

  @Override
  public void close() throws IOException {
    compression.close();
    if (in != null) {
      in.close();
      in = null; // A further read opens the file again.
    }
  }

  /** Parses the footer of a file that ends just before {@code bytes[end]}. */
  static ParquetMetadata parseFooter(byte[] bytes, int end) throws IOException {
    int size = LittleEndian.getInt(bytes, end - 8);
    org.apache.parquet.format.FileMetaData stored =
        Util.readFileMetaData(new ByteArrayInputStream(bytes, end - 8 - size, size));
    if (stored.isSetEncryption_algorithm()) {
      throw new UnsupportedLayoutException("encryption");
    }
    return new ParquetMetadataConverter().fromParquetMetadata(stored);
  }

  ColumnDescriptor descriptor(int column) throws IOException {
    if (columns == null) {
      columns = schema().getColumns();
    }
    return columns.get(column);
  }

  ColumnChunkMetaData metadata(int group, int column) throws IOException {
    return footer().getBlocks().get(group).getColumns().get(column);
  }

  Chunk chunk(int group, int column) throws IOException {
    ColumnChunkMetaData metadata = metadata(group, column);
    ByteBuffer stored = bytes(metadata.getStartingPos(), metadata.getTotalSize());
    return new Chunk(descriptor(column), metadata, stored, compression);
  }

  @Nullable ColumnIndex columnIndex(int group, int column) throws IOException {
    ColumnChunkMetaData metadata = metadata(group, column);
    IndexReference where = metadata.getColumnIndexReference();
    return where == null
        ? null
        : ParquetMetadataConverter.fromParquetColumnIndex(
            metadata.getPrimitiveType(), Util.readColumnIndex(index(where)));
  }

  @Nullable OffsetIndex offsetIndex(int group, int column) throws IOException {
    IndexReference where = metadata(group, column).getOffsetIndexReference();
    return where == null
        ? null
        : ParquetMetadataConverter.fromParquetOffsetIndex(Util.readOffsetIndex(index(where)));
  }

  /** Reads a page index. All of them are stored before the footer, so one request gets many. */
  private InputStream index(IndexReference where) throws IOException {
    if (!exceeds(StoredFile.Limit.LOADED_FILE, length - where.getOffset())) {
      loadTail(length - where.getOffset());
    }
    ByteBuffer bytes = bytes(where.getOffset(), where.getLength());
    return new ByteArrayInputStream(bytes.array(), bytes.position(), bytes.remaining());
  }

  private ByteBuffer bytes(long offset, long size) throws IOException {
    long tailStart = length - tail.length;
    if (offset >= tailStart) {
      return ByteBuffer.wrap(tail, (int) (offset - tailStart), (int) size);
    }
    byte[] bytes = new byte[Bytes.grown(0, size)];
    fetch(offset, bytes, bytes.length);
    return ByteBuffer.wrap(bytes);
  }

  private void loadTail(long size) throws IOException {
    if (size > length || size < 0) {
      throw new IOException("The footer of " + source + " is damaged");
    }
    if (size > tail.length) {
      byte[] longer = new byte[Bytes.grown(0, size)];
      fetch(length - size, longer, longer.length - tail.length);
      System.arraycopy(tail, 0, longer, longer.length - tail.length, tail.length);
      tail = longer;
    }
  }

  private void fetch(long offset, byte[] target, int size) throws IOException {
    if (in == null) {
      in = source.open(TAIL_BYTES);
    }
    in.seek(offset);
    in.readFully(target, 0, size);
  }
}
