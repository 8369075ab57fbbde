package io.giveway.spark.internal.read;

import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Map;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.DefaultSource;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.streaming.StreamingRelation;
import scala.runtime.AbstractPartialFunction;

/**
 * Stops a stream that reads a table of version 6 from skipping a write. Unless it is told the
 * version, Hudi's source turns its offsets into completion times, but compares them with requested
 * times. If a plan commits during a write, that write then falls between two batches.
 */
final class RequestedTimeOffsets extends AbstractPartialFunction<LogicalPlan, LogicalPlan> {
  private static final String OPTION = HoodieWriteConfig.WRITE_TABLE_VERSION.key();
  private static final String SIX = "6";

  @Override
  public boolean isDefinedAt(LogicalPlan plan) {
    return plan instanceof StreamingRelation stream && needsVersion(stream.dataSource());
  }

  @Override
  @SuppressWarnings("unchecked") // The bounds that Scala puts on these types do not reach Java.
  public <A extends LogicalPlan, B> B applyOrElse(A plan, scala.Function1<A, B> otherwise) {
    if (!isDefinedAt(plan)) {
      return otherwise.apply(plan);
    }
    StreamingRelation stream = (StreamingRelation) plan;
    DataSource source = stream.dataSource();
    DataSource versioned =
        source.copy(
            source.sparkSession(),
            source.className(),
            source.paths(),
            source.userSpecifiedSchema(),
            source.partitionColumns(),
            source.bucketSpec(),
            ScalaCollections.plus(source.options(), Map.of(OPTION, SIX)),
            source.catalogTable());
    return (B) stream.copy(versioned, stream.sourceName(), stream.output());
  }

  private static boolean needsVersion(DataSource source) {
    return DefaultSource.class.isAssignableFrom(source.providingClass())
        && !source.options().contains(OPTION)
        && !source.options().contains(DataSourceReadOptions.STREAMING_READ_TABLE_VERSION().key())
        && ScalaCollections.optional(source.options().get("path"))
            .flatMap(
                path -> new TableProperties(path, Sessions.hadoop(source.sparkSession())).read())
            .filter(table -> table.is(HoodieTableConfig.VERSION.key(), SIX))
            .isPresent();
  }
}
