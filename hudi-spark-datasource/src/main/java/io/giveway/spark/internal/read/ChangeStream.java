package io.giveway.spark.internal.read;

import io.giveway.table.internal.shim.SparkLine;
import io.giveway.table.internal.util.Json;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.execution.streaming.Offset;
import org.apache.spark.sql.execution.streaming.SerializedOffset;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.types.StructType;

/** A stream of a table's changes. An offset is a position in the table's commit log. */
final class ChangeStream implements Source {
  private final ChangeQuery query;

  ChangeStream(ChangeQuery query) {
    this.query = query;
  }

  @Override
  public StructType schema() {
    return query.columns();
  }

  @Override
  public scala.Option<Offset> getOffset() {
    String latest = query.latest(query.end());
    return latest.compareTo(query.begin()) <= 0
        ? scala.Option.empty()
        : scala.Option.apply(
            new SerializedOffset(Json.versioned().put("position", latest).toString()));
  }

  /** Stays lazy: on a restart Spark asks for the last batch, but skips it if it was committed. */
  @Override
  public Dataset<Row> getBatch(scala.Option<Offset> start, Offset end) {
    BaseRelation changes =
        new ChangeQuery.Relation(
            query,
            start.isEmpty() ? query.begin() : position(start.get()),
            position(end),
            start.isDefined() && query.end().isEmpty());
    return SparkLine.frame(query.spark(), LogicalRelation$.MODULE$.apply(changes, true));
  }

  @Override
  public void stop() {}

  @Override
  public String toString() {
    return "giveway-changes[" + query.path() + "]";
  }

  static String position(Offset offset) {
    return Json.checked(Json.parse(offset.json()), "The offset of giveway-changes")
        .path("position")
        .asText();
  }
}
