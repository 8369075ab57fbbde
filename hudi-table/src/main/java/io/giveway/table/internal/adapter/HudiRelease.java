package io.giveway.table.internal.adapter;

import io.giveway.table.internal.runtime.Registry;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.table.action.commit.BaseSparkCommitActionExecutor;
import org.apache.hudi.table.action.commit.BucketInfo;

/**
 * The calls into Hudi that differ between its patch releases. Each jar holds an implementation for
 * every release, compiled against that release from a folder of {@code hudi-table/releases}.
 */
public interface HudiRelease {
  /** Returns the implementation for the Hudi release on the class path. */
  static HudiRelease current() {
    return Registry.shared(HudiRelease.class, () -> Failable.get(Platform::loadRelease));
  }

  /** The arguments for reading one file slice. */
  record SliceRead(
      HoodieTableMetaClient table,
      FileSlice slice,
      String latestCommit,
      HoodieSchema tableSchema,
      HoodieSchema columns,
      Option<InternalSchema> history,
      boolean byPosition,
      TypedProperties options) {}

  /** The handle that splices an upsert into a base file. Hudi builds it by reflection. */
  Class<?> mergeHandle();

  /** The handle that splices inserts into a small file. Hudi builds it by reflection. */
  Class<?> concatHandle();

  /** The name of the field in which Hudi's CDC reader keeps its JSON writers. */
  String jsonWritersField();

  /** Returns the stored schema, plus the columns that only the written schema has. */
  InternalSchema reconcile(HoodieSchema written, InternalSchema stored);

  <T> HoodieFileGroupReader<T> reader(HoodieReaderContext<T> context, SliceRead read);

  /** Configures a context to merge the slice of {@code outer} by key, not by position. */
  void mergeByKey(HoodieReaderContext<?> context, HoodieReaderContext<?> outer);

  <T> Iterator<List<WriteStatus>> update(
      BaseSparkCommitActionExecutor<T> executor, BucketInfo file, List<HoodieRecord<T>> records)
      throws IOException;

  HoodieLogFormat.Writer logWriter(
      HoodieTableMetaClient table, HoodieFileGroupId group, String instant, int version)
      throws IOException;
}
