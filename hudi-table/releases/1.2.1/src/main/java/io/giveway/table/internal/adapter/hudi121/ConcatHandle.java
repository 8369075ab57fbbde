package io.giveway.table.internal.adapter.hudi121;

import io.giveway.table.internal.adapter.merge.MergeSplice;
import java.io.IOException;
import org.apache.hudi.common.engine.TaskContextSupplier;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.io.HoodieConcatHandle;
import org.apache.hudi.io.MergeContext;
import org.apache.hudi.keygen.BaseKeyGenerator;
import org.apache.hudi.table.HoodieTable;

/** Hudi's handle for inserts into a small file, changed to copy the file's pages. */
public final class ConcatHandle<T, I, K, O> extends HoodieConcatHandle<T, I, K, O> {
  public ConcatHandle(
      HoodieWriteConfig config,
      String instant,
      HoodieTable<T, I, K, O> table,
      MergeContext<T> records,
      String partition,
      String fileId,
      TaskContextSupplier task,
      Option<BaseKeyGenerator> keyGenerator) {
    super(
        config,
        instant,
        table,
        MergeContext.create(records.getRecordIterator()),
        partition,
        fileId,
        task,
        keyGenerator);
  }

  @Override
  public void doMerge() throws IOException {
    long copied =
        MergeSplice.concat(
            new MergeSplice.Handle(
                config,
                getHoodieTableMetaClient(),
                storage,
                fileWriter,
                baseFileToMerge,
                writeStatus,
                writeSchemaWithMetaFields),
            super::doMerge);
    recordsWritten += copied;
  }
}
