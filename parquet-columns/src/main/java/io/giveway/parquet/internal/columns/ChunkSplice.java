package io.giveway.parquet.internal.columns;

import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.jspecify.annotations.Nullable;

/**
 * Writes the next version of one column chunk. Unedited pages are copied byte for byte, as long as
 * the dictionary only grows. If a dictionary value loses its last row, the dictionary is rebuilt,
 * so that the value leaves the file. Occasionally the whole chunk is re-encoded, which keeps small
 * pages from piling up.
 */
@SuppressWarnings("deprecation") // The encodings that version 1 of the format prescribes.
final class ChunkSplice {

  private static final int FEW_ENTRIES = 16;

  private final StoredChunk stored;
  private final RowEdits edits;
  private final Column fresh;
  private final int added;
  private final ColumnFileWriter out;
  private final FileLayout layout;
  private final int rows;

  /** The edited dictionary-encoded pages, by index. The added rows may form one more page. */
  private final Map<Integer, Column> withIds = new HashMap<>();

  /** The first page that is written without the dictionary. All later pages are, too. */
  private int firstPlain;

  /** The rebuilt dictionary, if any. No dictionary-encoded page can be copied then. */
  private @Nullable Values rebuilt;

  /** {@code added} says how many rows of {@code fresh} follow the chunk's own: none or all. */
  ChunkSplice(StoredChunk stored, RowEdits edits, Column fresh, int added, ColumnFileWriter out) {
    this.stored = stored;
    this.edits = edits;
    this.fresh = fresh;
    this.added = added;
    this.out = out;
    this.layout = out.layout();
    this.rows = edits.remaining(stored.start(0), stored.start(stored.pages())) + added;
  }

  void write(@Nullable ColumnIndex index) throws IOException {
    if (stored.fitsInMemory && (!stored.canCopyTo(layout) || hasOutgrownItsPages())) {
      reencode();
      return;
    }
    Chunk.Page dictionary = stored.chunk.dictionaryPage();
    int before =
        dictionary == null ? 0 : dictionary.header().getDictionary_page_header().getNum_values();
    editPagesWithIds();
    int after = withIds.isEmpty() ? before : stored.chunk.dictionary().count();
    if (stored.fitsInMemory && after > FEW_ENTRIES && hasDoubled(before, after)) {
      reencode();
      return;
    }
    if (hasDeadEntries(before)) { // guard: dead-entries
      if (stored.fitsInMemory) {
        reencode();
        return;
      }
      rebuilt = new Values(stored.descriptor.getPrimitiveType());
      withIds.clear();
      firstPlain = 0;
      editPagesWithIds();
    }
    int[] copied = IntStream.range(0, stored.pages()).filter(this::isCopied).toArray();
    Iterator<Statistics<?>> statistics = PageStatistics.of(stored, index, copied).iterator();
    out.startChunk(stored.descriptor, rows, entries());
    if (dictionary != null && rebuilt == null && after == before && stored.canCopyTo(layout)) {
      out.copyDictionary(stored.chunk, dictionary);
    } else if (dictionary != null) {
      out.writeDictionary(dictionary());
    }
    for (int page = 0; page <= stored.pages(); page++) {
      if (withIds.containsKey(page)) {
        Column ids = withIds.get(page);
        out.writePages(ids, 0, ids.rows(), Encoding.PLAIN_DICTIONARY);
      } else if (isCopied(page)) {
        int count = stored.start(page + 1) - stored.start(page);
        out.copyPage(stored.chunk, stored.chunk.pages.get(page), count, statistics.next());
      } else if (page < stored.pages()) {
        Column plain = editPlain(page);
        out.writePages(plain, 0, plain.rows(), Encoding.PLAIN);
      } else if (!growsLastPage()) {
        out.writePages(fresh, edits.firstAdded(), edits.firstAdded() + added, Encoding.PLAIN);
      }
    }
    out.endChunk();
  }

  /**
   * Whether any of the first {@code entries} dictionary values will be unused. It decodes copied
   * pages only until it has found each value that an edited page has lost.
   */
  private boolean hasDeadEntries(int entries) throws IOException {
    BitSet missing = new BitSet();
    if (stored.mayHaveDeadEntries) {
      missing.set(0, entries);
    }
    for (int page = 0; page < stored.pages(); page++) {
      if (usesDictionary(page) && !isCopied(page)) {
        stored.decode(page).forEachValue(missing::set);
      }
    }
    withIds.values().forEach(page -> page.forEachValue(missing::clear));
    for (int page = 0; page < stored.pages() && !missing.isEmpty(); page++) {
      if (usesDictionary(page) && isCopied(page)) {
        stored.decode(page).forEachValue(missing::clear);
      }
    }
    return !missing.isEmpty();
  }

  private boolean usesDictionary(int page) {
    return stored.chunk.pages.get(page).usesDictionary();
  }

  private Values dictionary() throws IOException {
    return rebuilt == null ? stored.chunk.dictionary() : rebuilt;
  }

  private boolean hasOutgrownItsPages() {
    long enough =
        1
            + rows / layout.pageRows()
            + stored.metadata.getTotalUncompressedSize() / layout.pageBytes();
    return stored.pages() > 2 * enough
        || hasDoubled(stored.start(stored.pages()) - stored.start(0), rows);
  }

  /** True once for each doubling, so that what it triggers costs little on average. */
  private static boolean hasDoubled(int before, int after) {
    return Integer.highestOneBit(after) > Integer.highestOneBit(before);
  }

  private void reencode() throws IOException {
    Column old = stored.decodeAll();
    Column result = new Column(stored.descriptor, old.values);
    edits.apply(old, stored.start(0), fresh, result::addRows);
    result.addRows(fresh, edits.firstAdded(), edits.firstAdded() + added);
    out.write(result);
  }

  /** Edits the dictionary-encoded pages early: they add to the dictionary, written first. */
  private void editPagesWithIds() throws IOException {
    List<Chunk.Page> pages = stored.chunk.pages;
    for (; firstPlain < pages.size() && pages.get(firstPlain).usesDictionary(); firstPlain++) {
      if (isEdited(firstPlain)) {
        if (isDictionaryFull()) {
          return;
        }
        Column ids = new Column(stored.descriptor, dictionary());
        edit(firstPlain, stored.decode(firstPlain), ids::internRows);
        withIds.put(firstPlain, ids);
      }
    }
    if (added > 0 && !growsLastPage() && firstPlain == pages.size() && !isDictionaryFull()) {
      Column ids = new Column(stored.descriptor, dictionary());
      ids.internRows(fresh, edits.firstAdded(), edits.firstAdded() + added);
      withIds.put(firstPlain, ids);
    }
  }

  private boolean isDictionaryFull() throws IOException {
    return dictionary().size() >= layout.dictionaryBytes();
  }

  private Column editPlain(int page) throws IOException {
    Column old = stored.decode(page);
    Column result = new Column(stored.descriptor, old.values);
    edit(page, old, result::addRows);
    return result;
  }

  private void edit(int page, Column old, RowEdits.Sink sink) {
    edits.apply(old, stored.start(page), fresh, sink);
    if (page == stored.pages() - 1 && growsLastPage()) {
      sink.add(fresh, edits.firstAdded(), edits.firstAdded() + added);
    }
  }

  private boolean isEdited(int page) {
    return !stored.canCopyTo(layout)
        || (rebuilt != null && usesDictionary(page))
        || edits.touches(stored.start(page), stored.start(page + 1))
        || (page == stored.pages() - 1 && growsLastPage());
  }

  private boolean isCopied(int page) {
    return page < stored.pages() && !isEdited(page) && (page < firstPlain || !usesDictionary(page));
  }

  private boolean growsLastPage() {
    int last = stored.pages() - 1;
    return added > 0 && stored.start(last + 1) - stored.start(last) < layout.pageRows();
  }

  /** Counts the new chunk's entries, which Parquet's writer needs before the pages. */
  private long entries() throws IOException {
    if (stored.descriptor.getMaxRepetitionLevel() == 0) {
      return rows;
    }
    long[] entries = {
      fresh.firstEntry(edits.firstAdded() + added) - fresh.firstEntry(edits.firstAdded())
    };
    for (int page = 0; page < stored.pages(); page++) {
      if (edits.touches(stored.start(page), stored.start(page + 1))) {
        edits.apply(
            stored.decode(page),
            stored.start(page),
            fresh,
            (source, from, to) -> entries[0] += source.firstEntry(to) - source.firstEntry(from));
      } else {
        entries[0] += stored.chunk.pages.get(page).entries();
      }
    }
    return entries[0];
  }
}
