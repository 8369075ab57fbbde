package io.giveway.table.internal.adapter.hudi121;

import io.giveway.table.internal.adapter.HudiRelease;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.log.HoodieLogFormatWriter;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.utils.AvroSchemaEvolutionUtils;
import org.apache.hudi.io.MergeContext;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.action.commit.BaseSparkCommitActionExecutor;
import org.apache.hudi.table.action.commit.BucketInfo;

/** The calls into Hudi 1.2.1 that differ in other releases. */
public final class Adapter implements HudiRelease {
  @Override
  public Class<?> mergeHandle() {
    return MergeHandle.class;
  }

  @Override
  public Class<?> concatHandle() {
    return ConcatHandle.class;
  }

  @Override
  public String jsonWritersField() {
    return "cdcImageConverterMap";
  }

  @Override
  public InternalSchema reconcile(HoodieSchema written, InternalSchema stored) {
    return AvroSchemaEvolutionUtils.reconcileSchema(written, stored, false, Map.of());
  }

  @Override
  public <T> HoodieFileGroupReader<T> reader(HoodieReaderContext<T> context, SliceRead read) {
    return HoodieFileGroupReader.<T>builder()
        .withBaseFileOption(read.slice().getBaseFile())
        .withLogFiles(read.slice().getLogFiles())
        .withPartitionPath(read.slice().getPartitionPath())
        .withInternalSchemaOpt(read.history())
        .withReaderContext(context)
        .withHoodieTableMetaClient(read.table())
        .withLatestCommitTime(read.latestCommit())
        .withDataSchema(read.tableSchema())
        .withRequestedSchema(read.columns())
        .withShouldUseRecordPosition(read.byPosition())
        .withProps(read.options())
        .build();
  }

  @Override
  public void mergeByKey(HoodieReaderContext<?> context, HoodieReaderContext<?> outer) {
    context.setHasLogFiles(outer.getHasLogFiles());
    context.setHasBootstrapBaseFile(false);
    context.setNeedsBootstrapMerge(false);
    context.setShouldMergeUseRecordPosition(false);
  }

  @Override
  public <T> Iterator<List<WriteStatus>> update(
      BaseSparkCommitActionExecutor<T> executor, BucketInfo file, List<HoodieRecord<T>> records)
      throws IOException {
    return executor.handleUpdate(
        file.getPartitionPath(),
        file.getFileIdPrefix(),
        MergeContext.UNKNOWN_NUM_UPDATES,
        records.iterator());
  }

  @Override
  public HoodieLogFormat.Writer logWriter(
      HoodieTableMetaClient table, HoodieFileGroupId group, String instant, int version)
      throws IOException {
    return HoodieLogFormatWriter.builder()
        .withParentPath(new StoragePath(table.getBasePath(), group.getPartitionPath()))
        .withLogFileId(group.getFileId())
        .withInstantTime(instant)
        .withLogVersion(version)
        .withFileExtension(HoodieLogFile.DELTA_EXTENSION)
        .withLogWriteToken(HoodieLogFormat.DEFAULT_WRITE_TOKEN)
        .withTableVersion(table.getTableConfig().getTableVersion())
        .withStorage(table.getStorage())
        .build();
  }
}
