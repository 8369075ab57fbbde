package io.giveway.clustering.internal.rewrite;

import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.adapter.NewBaseFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Sorts one group of a plan into new files by column, in one thread and without a shuffle. */
final class GroupRewrite implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The new files, or why Hudi has to write them. */
  record Result(List<HoodieWriteStat> written, @Nullable String obstacle) implements Serializable {}

  /** The files of one group, all in one partition, and the planned number of output files. */
  record Input(String partition, List<String> paths, int outputs) implements Serializable {}

  private final HoodieTable<?, ?, ?, ?> table;
  private final String plan;
  private final StructType schema;
  private final List<String> sortBy;
  private volatile boolean cancelled;

  GroupRewrite(HoodieTable<?, ?, ?, ?> table, String plan, StructType schema, List<String> sortBy) {
    this.table = table;
    this.plan = plan;
    this.schema = schema;
    this.sortBy = sortBy;
  }

  /** Ends a rewrite on the driver at its next column. */
  void cancel() {
    cancelled = true;
  }

  /** Sorts the group. If it meets an obstacle midway, write markers get its files cleaned up. */
  Result write(Input input) throws IOException, InterruptedException {
    String idPrefix = FSUtils.createNewFileIdPfx();
    List<NewBaseFile> files = new ArrayList<>();
    Supplier<StoragePath> paths =
        () -> {
          files.add(
              NewBaseFile.mark(
                  table, plan, input.partition(), FSUtils.createNewFileId(idPrefix, files.size())));
          return files.get(files.size() - 1).path();
        };
    try {
      List<GroupSorter.Sorted> sorted =
          new GroupSorter(table.getStorage(), table.getConfig(), input.paths(), schema)
              .sort(sortBy, input.outputs(), paths, () -> cancelled);
      return new Result(
          IntStream.range(0, files.size())
              .mapToObj(i -> files.get(i).stat(sorted.get(i).rows(), sorted.get(i).bytes()))
              .toList(),
          null);
    } catch (UnsupportedLayoutException e) {
      return new Result(List.of(), e.reason());
    }
  }
}
