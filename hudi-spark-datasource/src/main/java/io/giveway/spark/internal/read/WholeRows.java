package io.giveway.spark.internal.read;

import java.io.Serializable;
import org.apache.hudi.HoodiePartitionFileSliceMapping;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.HoodieCatalystExpressionUtils$;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/**
 * Reads all columns of the file slices whose logs a custom merger merges, and then drops the
 * columns that the query does not need. Hudi reads them all anyway. If it is asked for fewer, it
 * applies the projection twice to a row that is only in a log file, and fails.
 */
final class WholeRows extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1L;

  /** One of Hudi's readers, and the columns that it returns. */
  record Reader(Function1<PartitionedFile, Iterator<InternalRow>> rows, StructType columns)
      implements Serializable {}

  private final Reader whole;
  private final Reader needed;

  WholeRows(Reader whole, Reader needed) {
    this.whole = whole;
    this.needed = needed;
  }

  @Override
  public Iterator<InternalRow> apply(PartitionedFile file) {
    if (!hasLogs(file)) {
      return needed.rows().apply(file);
    }
    UnsafeProjection projection =
        HoodieCatalystExpressionUtils$.MODULE$.generateUnsafeProjection(
            whole.columns(), needed.columns());
    return whole.rows().apply(file).map(projection);
  }

  private static boolean hasLogs(PartitionedFile file) {
    return file.partitionValues() instanceof HoodiePartitionFileSliceMapping slices
        && slices
            .getSlice(FSUtils.getFileIdFromFilePath(new StoragePath(file.pathUri())))
            .exists(FileSlice::hasLogFiles);
  }
}
