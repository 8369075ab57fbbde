package io.giveway.spark.internal.shim;

import io.giveway.table.internal.shim.SparkLine;
import org.apache.hudi.DefaultSource;
import org.apache.hudi.HoodieFileIndex;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.sources.BaseRelation;
import scala.runtime.AbstractPartialFunction;

/**
 * Makes a plan read a table's current state. A Hudi relation keeps the files and the commit time
 * that it was built with, so this rebuilds it from its own options, which preserves time travel.
 */
public final class FreshScans extends AbstractPartialFunction<LogicalPlan, LogicalPlan> {
  private final SparkSession spark;
  private final String table;

  private FreshScans(SparkSession spark, String table) {
    this.spark = spark;
    this.table = Sessions.qualified(spark, table);
  }

  public static LogicalPlan of(SparkSession spark, String table, LogicalPlan plan) {
    return plan.transformUpWithSubqueries(new FreshScans(spark, table));
  }

  @Override
  public boolean isDefinedAt(LogicalPlan plan) {
    return plan instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation files
        && files.location() instanceof HoodieFileIndex index
        && Sessions.qualified(spark, index.metaClient().getBasePath().toString()).equals(table);
  }

  @Override
  @SuppressWarnings("unchecked") // The bounds that Scala puts on these types do not reach Java.
  public <A extends LogicalPlan, B> B applyOrElse(A plan, scala.Function1<A, B> otherwise) {
    if (!isDefinedAt(plan)) {
      return otherwise.apply(plan);
    }
    LogicalRelation scan = (LogicalRelation) plan;
    HadoopFsRelation stale = (HadoopFsRelation) scan.relation();
    BaseRelation fresh =
        new DefaultSource().createRelation(spark.sqlContext(), stale.options(), stale.schema());
    return (B) SparkLine.withRelation(scan, fresh);
  }
}
