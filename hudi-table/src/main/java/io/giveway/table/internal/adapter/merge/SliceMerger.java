package io.giveway.table.internal.adapter.merge;

import io.giveway.table.internal.adapter.HudiRelease;
import io.giveway.table.internal.config.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.common.config.HoodieMemoryConfig;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.engine.ReaderContextFactory;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.internal.schema.utils.SerDeHelper;
import org.apache.spark.sql.catalyst.InternalRow;

/** Opens the file slice reader that Hudi's queries and clustering use. Runs in any JVM. */
public final class SliceMerger implements Serializable {
  private static final long serialVersionUID = 1L;

  private final HoodieTableMetaClient metaClient;
  private final ReaderContextFactory<InternalRow> contexts;
  private final TypedProperties options = new TypedProperties();
  private final HoodieSchema schema;
  private final String history;
  private final String latest;

  /**
   * @param schema the table's columns, with the meta fields
   * @param history Hudi's internal schema as text, which is empty if the table has none
   * @param latest the last commit to read
   */
  public SliceMerger(
      HoodieEngineContext context,
      HoodieTableMetaClient metaClient,
      HoodieWriteConfig config,
      HoodieSchema schema,
      String history,
      String latest) {
    this.metaClient = metaClient;
    this.contexts = context.getReaderContextFactory(metaClient);
    this.schema = schema;
    this.history = history;
    this.latest = latest;
    options.setProperty(
        HoodieMemoryConfig.SPILLABLE_MAP_BASE_PATH.key(), config.getSpillableMapBasePath());
    Stream.of(
            HoodieWriteConfig.RECORD_MERGE_IMPL_CLASSES.key(),
            HoodieMemoryConfig.MAX_DFS_STREAM_BUFFER_SIZE.key())
        .filter(config::contains)
        .forEach(key -> options.setProperty(key, config.getString(key)));
    // Hudi's reader does not take the merge properties from the table. One of them is the
    // placeholder for a value that a change event omits.
    options.putAll(
        Settings.of(metaClient.getTableConfig().getProps())
            .under(HoodieTableConfig.RECORD_MERGE_PROPERTY_PREFIX));
  }

  private SliceMerger(SliceMerger other, String latest) {
    this.metaClient = other.metaClient;
    this.contexts = other.contexts;
    this.schema = other.schema;
    this.history = other.history;
    this.latest = latest;
    options.putAll(other.options);
  }

  /** Returns a copy that reads up to another commit. */
  public SliceMerger upTo(String commit) {
    return new SliceMerger(this, commit);
  }

  /** Opens a reader of some columns. Log rows beyond {@code mergeBytes} spill to disk. */
  public HoodieFileGroupReader<InternalRow> open(
      FileSlice slice, HoodieSchema columns, boolean byPosition, long mergeBytes) {
    return open(contexts.getContext(), slice, columns, byPosition, mergeBytes);
  }

  /** Opens a reader of all columns that merges the logs into the given rows, not the base file. */
  public HoodieFileGroupReader<InternalRow> open(
      FileSlice slice, List<InternalRow> baseRows, long mergeBytes) {
    return open(
        new GivenBaseRows(
            contexts.getContext(),
            metaClient.getTableConfig(),
            slice.getBaseFile().get().getFileName(),
            baseRows),
        slice,
        schema,
        false,
        mergeBytes);
  }

  private HoodieFileGroupReader<InternalRow> open(
      HoodieReaderContext<InternalRow> context,
      FileSlice slice,
      HoodieSchema columns,
      boolean byPosition,
      long mergeBytes) {
    TypedProperties own = TypedProperties.copy(options);
    own.setProperty(HoodieMemoryConfig.MAX_MEMORY_FOR_MERGE.key(), String.valueOf(mergeBytes));
    return HudiRelease.current()
        .reader(
            context,
            new HudiRelease.SliceRead(
                metaClient,
                slice,
                latest,
                schema,
                columns,
                SerDeHelper.fromJson(history),
                byPosition,
                own));
  }
}
