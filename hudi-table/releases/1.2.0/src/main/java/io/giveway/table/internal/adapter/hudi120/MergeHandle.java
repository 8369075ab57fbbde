package io.giveway.table.internal.adapter.hudi120;

import io.giveway.table.internal.adapter.merge.MergeSplice;
import java.io.IOException;
import java.util.Iterator;
import java.util.Properties;
import org.apache.hudi.common.engine.TaskContextSupplier;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.io.FileGroupReaderBasedMergeHandle;
import org.apache.hudi.keygen.BaseKeyGenerator;
import org.apache.hudi.table.HoodieTable;

/** Hudi's merge of a batch into a base file, under the control of a {@link MergeSplice}. */
public final class MergeHandle<T, I, K, O> extends FileGroupReaderBasedMergeHandle<T, I, K, O> {
  private final MergeSplice splice;

  public MergeHandle(
      HoodieWriteConfig config,
      String instant,
      HoodieTable<T, I, K, O> table,
      Iterator<HoodieRecord<T>> records,
      String partition,
      String fileId,
      TaskContextSupplier task,
      Option<BaseKeyGenerator> keyGenerator) {
    this(config, instant, table, records, partition, fileId, task, keyGenerator, new MergeSplice());
  }

  private MergeHandle(
      HoodieWriteConfig config,
      String instant,
      HoodieTable<T, I, K, O> table,
      Iterator<HoodieRecord<T>> records,
      String partition,
      String fileId,
      TaskContextSupplier task,
      Option<BaseKeyGenerator> keyGenerator,
      MergeSplice splice) {
    super(config, instant, table, splice.noteKeys(records), partition, fileId, task, keyGenerator);
    this.splice = splice;
  }

  @Override
  public void doMerge() {
    MergeSplice.Handle handle =
        new MergeSplice.Handle(
            config,
            getHoodieTableMetaClient(),
            storage,
            fileWriter,
            baseFileToMerge,
            writeStatus,
            writeSchemaWithMetaFields);
    readerContext = splice.reader(handle, readerContext);
    long copied = splice.merge(handle, super::doMerge);
    recordsWritten += copied;
  }

  @Override
  protected void writeToFile(
      HoodieKey key,
      HoodieRecord<T> record,
      HoodieSchema schema,
      Properties options,
      boolean keepsMeta)
      throws IOException {
    super.writeToFile(key, record, schema, options, keepsMeta);
    splice.written(key);
  }
}
