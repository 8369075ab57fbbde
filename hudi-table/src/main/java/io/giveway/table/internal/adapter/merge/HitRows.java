package io.giveway.table.internal.adapter.merge;

import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.parquet.internal.columns.RowAssembler;
import io.giveway.parquet.internal.columns.RowEdits;
import io.giveway.table.internal.write.BaseFileWriter;
import io.giveway.table.internal.write.OldFile;
import java.io.IOException;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.parquet.avro.AvroReadSupport;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Passes Hudi's merge only those rows of a base file whose keys are in the batch, and records
 * whether each is replaced or deleted. Hudi writes the result of one row before it asks for the
 * next.
 *
 * <p>The new rows are buffered in memory. If the buffer fills up, the splice ends at that row, and
 * Hudi gets all remaining rows of the file.
 */
final class HitRows implements ClosableIterator<IndexedRecord> {
  private final OldFile old;
  private final BaseFileWriter<?> writer;
  private final int[] positions;
  private final @Nullable RecordReader<IndexedRecord> rows;
  private final RowEdits.Builder edits = new RowEdits.Builder();
  private final IOSupplier<ClosableIterator<IndexedRecord>> allRows;
  private int shown;

  /** The remaining rows of the file, if the splice has ended early. */
  private @Nullable ClosableIterator<IndexedRecord> rest;

  /** Whether Hudi has yet to write a replacement for the row that it got last. */
  private boolean open;

  private boolean ended;

  HitRows(
      OldFile old,
      KeySet batch,
      BaseFileWriter<?> writer,
      HoodieSchema schema,
      Configuration hadoop,
      IOSupplier<ClosableIterator<IndexedRecord>> allRows)
      throws IOException {
    this.old = old;
    this.allRows = allRows;
    this.writer = writer;
    IntStream.Builder hits = IntStream.builder();
    old.keys().find(batch, (row, key) -> hits.add(row));
    positions = hits.build().toArray();
    MessageType columns = writer.schema();
    rows =
        positions.length == 0
            ? null
            : RowAssembler.of(
                columns,
                old.read(positions),
                new AvroReadSupport<IndexedRecord>(SpecificData.get())
                    .prepareForRead(
                        hadoop,
                        Map.of(),
                        columns,
                        new ReadSupport.ReadContext(
                            columns,
                            Map.of("avro.read.schema", schema.toAvroSchema().toString()))));
  }

  /** Returns the number of rows that are copied without being passed to Hudi. */
  int copied() {
    return (rest == null ? old.keys().rows() : positions[shown]) - shown;
  }

  boolean hasEnded() {
    return ended;
  }

  @Override
  public boolean hasNext() {
    if (open) {
      edits.delete(positions[shown - 1]);
      open = false;
    }
    if (shown == positions.length && !ended) {
      ended = true;
      writer.follow(old, edits.build());
    } else if (!ended && writer.isBufferFull()) { // guard: splice-memory
      endEarly();
    }
    return rest == null ? !ended : rest.hasNext();
  }

  @Override
  public IndexedRecord next() {
    if (!hasNext() || rows == null) {
      throw new NoSuchElementException();
    }
    if (rest != null) {
      return rest.next();
    }
    open = true;
    writer.replaceAt(edits.moved(positions[shown++]));
    return rows.read();
  }

  /** Records a written row: it replaces the row that Hudi got last, or is new after the end. */
  void written(String key) {
    if (ended) {
      return;
    }
    if (!open || !old.keys().key(positions[shown - 1]).equals(key)) {
      throw new IllegalStateException(
          "Hudi wrote a row of " + writer.name() + " out of order. Please report this bug.");
    }
    edits.replace(positions[shown - 1]);
    open = false;
  }

  @Override
  public void close() {
    if (rest != null) {
      rest.close();
    }
  }

  private void endEarly() {
    IntStream.range(positions[shown], old.keys().rows()).forEach(edits::delete);
    ended = true;
    writer.follow(old, edits.build());
    rest = Uncheck.get(allRows);
    for (int row = 0; row < positions[shown] && rest.hasNext(); row++) {
      rest.next();
    }
  }
}
