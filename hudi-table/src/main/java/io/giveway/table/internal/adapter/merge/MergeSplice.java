package io.giveway.table.internal.adapter.merge;

import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.parquet.internal.columns.RowEdits;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.write.BaseFileWriter;
import io.giveway.table.internal.write.OldFile;
import java.io.IOException;
import java.util.Iterator;
import org.apache.avro.generic.IndexedRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.MappingIterator;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.io.storage.HoodieFileWriter;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.hudi.util.Lazy;
import org.jspecify.annotations.Nullable;

/** Makes Hudi's merge of a batch into a base file see only the rows whose keys are in the batch. */
public final class MergeSplice {
  /** The fields of one of Hudi's merge handles, once its constructor has ended. */
  public record Handle(
      HoodieWriteConfig config,
      HoodieTableMetaClient table,
      HoodieStorage storage,
      HoodieFileWriter writer,
      HoodieBaseFile base,
      WriteStatus status,
      HoodieSchema schema) {}

  private final KeySet batch = new KeySet();
  private @Nullable OldFile old;
  private @Nullable HitRows hits;

  /** Copies the old file into the new one. Returns the number of rows that Hudi never saw. */
  public static long concat(Handle handle, IORunnable stockMerge) throws IOException {
    try {
      BaseFileWriter<?> writer =
          ColumnWriters.of(handle.writer(), handle.config(), handle.storage());
      OldFile old = OldFile.open(handle.storage(), handle.config(), handle.base(), writer);
      old.close(); // Avoids a leak if the write fails before the splice, which reopens it.
      writer.follow(old, new RowEdits.Builder().build());
      MergeStatus.setReason(handle.status(), MergeStatus.SPLICED);
      return old.keys().rows();
    } catch (UnsupportedLayoutException e) {
      MergeStatus.setReason(handle.status(), e.reason());
      stockMerge.run();
      return 0;
    }
  }

  /** Wraps the records, so that their keys are collected as Hudi reads them. */
  public <T> Iterator<HoodieRecord<T>> noteKeys(Iterator<HoodieRecord<T>> records) {
    return new MappingIterator<>(
        records,
        record -> {
          batch.add(record.getRecordKey());
          return record;
        });
  }

  /** Returns the context through which the handle must read the base file. */
  @SuppressWarnings("unchecked") // The replaced context reads Avro records.
  public <T> HoodieReaderContext<T> reader(Handle handle, HoodieReaderContext<T> stock) {
    if (stock.getClass() == HoodieAvroReaderContext.class) {
      return (HoodieReaderContext<T>) new Context(handle, (HoodieAvroReaderContext) stock);
    }
    MergeStatus.setReason(handle.status(), "a record merger that works on Spark rows");
    return stock;
  }

  /** Runs Hudi's merge, and returns the number of copied rows that Hudi never saw. */
  public long merge(Handle handle, Runnable stockMerge) {
    try {
      stockMerge.run();
      if (hits != null && !hits.hasEnded()) {
        throw new IllegalStateException(
            "Hudi left rows of " + handle.base().getPath() + " unmerged. Please report this bug.");
      }
    } catch (RuntimeException e) {
      ColumnWriters.abandon(handle.writer(), old, e);
      throw e;
    }
    long copied = hits == null ? 0 : hits.copied();
    handle.status().setTotalRecords(handle.status().getTotalRecords() + copied);
    return copied;
  }

  /** To be called for each row that the handle has written. */
  public void written(HoodieKey key) {
    if (hits != null) {
      hits.written(key.getRecordKey());
    }
  }

  /** Reads the base file. Hudi consumes the whole batch before it asks for the first row. */
  private final class Context extends HoodieAvroReaderContext {
    private final Handle handle;

    Context(Handle handle, HoodieAvroReaderContext stock) {
      super(
          stock.getStorageConfiguration(),
          handle.table().getTableConfig(),
          Option.empty(),
          Option.empty(),
          stock.getHoodieReaderConfig().getProps());
      recordContext = new LogicalOrdering(handle.table().getTableConfig(), handle.config());
      this.handle = handle;
    }

    @Override
    public ClosableIterator<IndexedRecord> getFileRecordIterator(
        StoragePathInfo file,
        long start,
        long length,
        HoodieSchema all,
        HoodieSchema wanted,
        HoodieStorage from) {
      return lazily(
          wanted, () -> super.getFileRecordIterator(file, start, length, all, wanted, from));
    }

    @Override
    public ClosableIterator<IndexedRecord> getFileRecordIterator(
        StoragePath file,
        long start,
        long length,
        HoodieSchema all,
        HoodieSchema wanted,
        HoodieStorage from) {
      return lazily(
          wanted, () -> super.getFileRecordIterator(file, start, length, all, wanted, from));
    }

    private ClosableIterator<IndexedRecord> lazily(
        HoodieSchema wanted, IOSupplier<ClosableIterator<IndexedRecord>> allRows) {
      Lazy<ClosableIterator<IndexedRecord>> rows =
          Lazy.lazily(() -> Uncheck.get(() -> open(wanted, allRows)));
      return new ClosableIterator<>() {
        @Override
        public boolean hasNext() {
          return rows.get().hasNext();
        }

        @Override
        public IndexedRecord next() {
          return rows.get().next();
        }

        @Override
        public void close() {
          if (rows.isInitialized()) {
            rows.get().close();
          }
        }
      };
    }

    private ClosableIterator<IndexedRecord> open(
        HoodieSchema wanted, IOSupplier<ClosableIterator<IndexedRecord>> allRows)
        throws IOException {
      try {
        BaseFileWriter<?> writer =
            ColumnWriters.of(handle.writer(), handle.config(), handle.storage());
        old = OldFile.open(handle.storage(), handle.config(), handle.base(), writer);
        if (!wanted.equals(handle.schema())) {
          throw new UnsupportedLayoutException("a merger that needs other columns");
        }
        hits =
            new HitRows(
                old,
                batch,
                writer,
                wanted,
                getStorageConfiguration().unwrapAs(Configuration.class),
                allRows);
        MergeStatus.setReason(handle.status(), MergeStatus.SPLICED);
        return hits;
      } catch (UnsupportedLayoutException e) {
        IOUtils.close(old);
        MergeStatus.setReason(handle.status(), e.reason());
        return allRows.get();
      }
    }
  }
}
