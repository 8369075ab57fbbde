package io.giveway.table.internal.shim;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.types.StructType;

/** The calls into Spark that differ between Spark versions. This class is for Spark 3.5. */
public final class SparkLine {
  public static final String SPARK = "3.5";
  public static final String SCALA = "2.12";

  private SparkLine() {}

  public static Dataset<Row> frame(SparkSession spark, RDD<InternalRow> rows, StructType schema) {
    return spark.internalCreateDataFrame(rows, schema, false);
  }

  public static Dataset<Row> frame(SparkSession spark, LogicalPlan plan) {
    return Dataset.ofRows(spark, plan);
  }

  public static LogicalPlan plan(Dataset<Row> rows) {
    return rows.logicalPlan();
  }

  public static SparkSession copy(SparkSession spark) {
    return spark.cloneSession();
  }

  public static LogicalRelation withRelation(LogicalRelation scan, BaseRelation relation) {
    return scan.copy(relation, scan.output(), scan.catalogTable(), scan.isStreaming());
  }

  /** Returns a copy of the statement with these parts replaced. */
  public static MergeIntoTable merge(
      MergeIntoTable merge,
      LogicalPlan source,
      Expression condition,
      List<MergeAction> matched,
      List<MergeAction> notMatched) {
    return merge.copy(
        merge.targetTable(),
        source,
        condition,
        ScalaCollections.seq(matched),
        ScalaCollections.seq(notMatched),
        merge.notMatchedBySourceActions());
  }

  public static StructType parseRoutineParam(ParserInterface parser, String sql)
      throws ParseException {
    return parser.parseTableSchema(sql);
  }
}
