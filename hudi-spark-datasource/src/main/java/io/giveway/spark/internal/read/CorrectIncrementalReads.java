package io.giveway.spark.internal.read;

import io.giveway.table.internal.adapter.scan.IncrementalScans;
import org.apache.hudi.HoodieIncrementalFileIndex;
import org.apache.hudi.cdc.HoodieCDCFileIndex;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.runtime.BoxedUnit;

/** The analyzer rule that corrects Hudi's incremental scans, in DataFrames, SQL and streams. */
public final class CorrectIncrementalReads extends Rule<LogicalPlan> {
  private CorrectIncrementalReads() {}

  public static void install(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(spark -> new CorrectIncrementalReads());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    plan.foreach(
        node -> {
          // An analyzed scan is already corrected, and a query may be listing its files.
          if (node instanceof LogicalRelation scan && !scan.analyzed()) {
            correct(scan);
          }
          return BoxedUnit.UNIT;
        });
    return plan.resolveOperatorsUp(new RequestedTimeOffsets());
  }

  private static void correct(LogicalRelation scan) {
    if (!(scan.relation() instanceof HadoopFsRelation files)) {
      return;
    }
    if (files.location() instanceof HoodieIncrementalFileIndex index) {
      IncrementalScans.relation(index).ifPresent(RangeSlices::correct);
    } else if (files.location() instanceof HoodieCDCFileIndex index && scan.isStreaming()) {
      CdcRanges.correctBatch(index);
    }
  }
}
