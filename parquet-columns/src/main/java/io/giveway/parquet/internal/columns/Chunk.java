package io.giveway.parquet.internal.columns;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** The stored pages of one column in one row group, which are decoded when asked for. */
@SuppressWarnings("ByteBufferBackingArray") // Its buffers wrap whole arrays.
final class Chunk {
  /** A page, whose compressed bytes begin at {@code start} in the chunk's array. */
  record Page(PageHeader header, int start) {
    int entries() {
      return header.getData_page_header().getNum_values();
    }

    boolean usesDictionary() {
      Encoding encoding = header.getData_page_header().getEncoding();
      return encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY;
    }
  }

  final ColumnDescriptor descriptor;
  final CompressionCodecName codec;
  final List<Page> pages = new ArrayList<>();

  private final ByteBuffer stored;
  private final Compression compression;
  private @Nullable Page dictionaryPage;
  private @Nullable Values dictionary;

  Chunk(
      ColumnDescriptor descriptor,
      ColumnChunkMetaData metadata,
      ByteBuffer stored,
      Compression compression)
      throws IOException {
    this.descriptor = descriptor;
    this.codec = metadata.getCodec();
    this.stored = stored;
    this.compression = compression;
    ByteArrayInputStream in =
        new ByteArrayInputStream(stored.array(), stored.position(), stored.remaining());
    for (long entries = 0; entries < metadata.getValueCount(); ) {
      PageHeader header = Util.readPageHeader(in);
      Page page = new Page(header, stored.limit() - in.available());
      in.skipNBytes(header.getCompressed_page_size());
      if (header.getType() == PageType.DICTIONARY_PAGE) {
        dictionaryPage = page;
      } else if (header.getType() == PageType.DATA_PAGE) {
        pages.add(page);
        entries += page.entries();
      } else {
        throw new UnsupportedLayoutException("version 2 pages");
      }
    }
  }

  @Nullable Page dictionaryPage() {
    return dictionaryPage;
  }

  /** Returns the dictionary, which may be empty. A splice appends to it. */
  Values dictionary() throws IOException {
    if (dictionary == null) {
      dictionary = new Values(descriptor.getPrimitiveType());
      addDictionary(dictionary);
    }
    return dictionary;
  }

  /** Decodes one page. If it is dictionary-encoded, the result's values are the dictionary. */
  Column decode(Page page) throws IOException {
    Column column =
        page.usesDictionary() ? new Column(descriptor, dictionary()) : new Column(descriptor);
    decode(page, column, 0);
    return column;
  }

  void addTo(Column column) throws IOException {
    int dictionaryStart = column.values.count();
    addDictionary(column.values);
    int entries = 0;
    int plainEntries = 0;
    long plainBytes = 0;
    for (Page page : pages) {
      entries = Math.addExact(entries, page.entries());
      if (!page.usesDictionary()) {
        plainEntries += page.entries();
        plainBytes += page.header().getUncompressed_page_size();
      }
    }
    column.reserve(entries);
    column.values.reserve(plainEntries, plainBytes);
    for (Page page : pages) {
      decode(page, column, dictionaryStart);
    }
  }

  BytesInput compressed(Page page) {
    verify(page);
    return BytesInput.from(stored.array(), page.start(), page.header().getCompressed_page_size());
  }

  private void addDictionary(Values values) throws IOException {
    if (dictionaryPage != null) {
      PageHeader header = dictionaryPage.header();
      values.addPlain(
          decompress(dictionaryPage),
          0,
          header.getUncompressed_page_size(),
          header.getDictionary_page_header().getNum_values());
    }
  }

  private byte[] decompress(Page page) throws IOException {
    verify(page);
    PageHeader header = page.header();
    return compression.decompress(
        codec,
        stored.array(),
        page.start(),
        header.getCompressed_page_size(),
        header.getUncompressed_page_size());
  }

  /** Verifies the checksum, so that a damaged page is never copied with a new, valid one. */
  private void verify(Page page) {
    CRC32 checksum = new CRC32();
    checksum.update(stored.array(), page.start(), page.header().getCompressed_page_size());
    if (page.header().isSetCrc() && page.header().getCrc() != (int) checksum.getValue()) {
      throw new ParquetDecodingException("Bad checksum in a page of column " + descriptor);
    }
  }

  private void decode(Page page, Column column, int dictionaryStart) throws IOException {
    DataPageHeader header = page.header().getData_page_header();
    byte[] bytes = decompress(page);
    int from = column.entries;
    int to = from + page.entries();
    int defined = descriptor.getMaxDefinitionLevel();
    column.reserve(page.entries());
    int at = 0;
    int present = page.entries();
    if (column.repeated) {
      requireRle(header.getRepetition_level_encoding());
      at = readLevels(bytes, at, descriptor.getMaxRepetitionLevel(), column.repetitions, from, to);
    }
    if (column.optional) {
      requireRle(header.getDefinition_level_encoding());
      at = readLevels(bytes, at, defined, column.definitions, from, to);
      present = 0;
      for (int i = from; i < to; i++) {
        present += column.definitions[i] == defined ? 1 : 0;
      }
    }
    int[] refs = column.refs;
    if (!page.usesDictionary()) {
      int first = column.values.count();
      readPlain(page, bytes, at, present, column.values);
      for (int i = 0; i < present; i++) {
        refs[from + i] = first + i;
      }
    } else if (present > 0) {
      RleBitPackedHybrid.decode(bytes, at + 1, bytes[at], refs, from, from + present);
      for (int i = from; dictionaryStart > 0 && i < from + present; i++) {
        refs[i] += dictionaryStart;
      }
    }
    // Moves the values to the positions of the non-null entries, starting at the end.
    for (int i = to - 1, next = from + present - 1; i > next; i--) {
      refs[i] = column.definitions[i] == defined ? refs[next--] : Column.NULL;
    }
    column.addFilled(page.entries());
  }

  private void readPlain(Page page, byte[] bytes, int at, int count, Values values) {
    Encoding encoding = page.header().getData_page_header().getEncoding();
    if (encoding != Encoding.PLAIN) {
      throw new UnsupportedLayoutException("the encoding " + encoding);
    }
    if (descriptor.getPrimitiveType().getPrimitiveTypeName()
        != PrimitiveType.PrimitiveTypeName.BOOLEAN) {
      values.addPlain(bytes, at, page.header().getUncompressed_page_size(), count);
      return;
    }
    byte[] flags = new byte[count];
    for (int i = 0; i < count; i++) {
      flags[i] = (byte) ((bytes[at + (i >>> 3)] >>> (i & 7)) & 1);
    }
    values.addPlain(flags, 0, count, count);
  }

  private static int readLevels(byte[] bytes, int at, int max, int[] levels, int from, int to) {
    RleBitPackedHybrid.decode(bytes, at + 4, RleBitPackedHybrid.bitWidth(max), levels, from, to);
    return at + 4 + LittleEndian.getInt(bytes, at);
  }

  private static void requireRle(Encoding levels) {
    if (levels != Encoding.RLE) {
      throw new UnsupportedLayoutException("levels in the encoding " + levels);
    }
  }
}
