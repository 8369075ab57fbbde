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

  /**
   * Starts the new file with a copy of the old one, and returns how many rows were copied unseen.
   */
  public static long concat(Handle handle, IORunnable stockMerge) throws IOException {
    try {
      BaseFileWriter<?> writer =
          ColumnWriters.of(handle.writer(), handle.config(), handle.storage());
      OldFile old = OldFile.open(handle.storage(), handle.config(), handle.base(), writer);
      old.close(); // It is opened again for the splice, which a failure may prevent.
      writer.follow(old, new RowEdits.Builder().build());
      MergeStatus.note(handle.status(), MergeStatus.SPLICED);
      return old.keys().rows();
    } catch (UnsupportedLayoutException e) {
      MergeStatus.note(handle.status(), e.reason());
      stockMerge.run();
      return 0;
    }
  }

  /** The same records. Their keys are noted as Hudi reads them. */
  public <T> Iterator<HoodieRecord<T>> noteKeys(Iterator<HoodieRecord<T>> records) {
    return new MappingIterator<>(
        records,
        record -> {
          batch.add(record.getRecordKey());
          return record;
        });
  }

  /** The context through which the handle is to read the base file. */
  @SuppressWarnings("unchecked") // The context that is replaced is one of Avro records.
  public <T> HoodieReaderContext<T> reader(Handle handle, HoodieReaderContext<T> stock) {
    if (stock.getClass() == HoodieAvroReaderContext.class) {
      return (HoodieReaderContext<T>) new Context(handle, (HoodieAvroReaderContext) stock);
    }
    MergeStatus.note(handle.status(), "a record merger of Spark's rows");
    return stock;
  }

  /** Runs Hudi's merge, and returns how many rows were copied unseen. */
  public long merge(Handle handle, Runnable stockMerge) {
    try {
      stockMerge.run();
      if (hits != null && !hits.hasEnded()) {
        throw new IllegalStateException(
            "Hudi's merge has not read all of " + handle.base().getPath());
      }
    } catch (RuntimeException e) {
      ColumnWriters.abandon(handle.writer(), old, e);
      throw e;
    }
    long copied = hits == null ? 0 : hits.copied();
    MergeStatus.addCopied(handle.status(), copied);
    return copied;
  }

  /** To be called for each row that the handle has written. */
  public void written(HoodieKey key) {
    if (hits != null) {
      hits.written(key.getRecordKey());
    }
  }

  /** Reads the base file. Hudi has taken in the whole batch before it asks for the first row. */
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
        MergeStatus.note(handle.status(), MergeStatus.SPLICED);
        return hits;
      } catch (UnsupportedLayoutException e) {
        IOUtils.close(old);
        MergeStatus.note(handle.status(), e.reason());
        return allRows.get();
      }
    }
  }
}
