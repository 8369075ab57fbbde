package io.giveway.spark.internal.read;

import io.giveway.table.internal.adapter.Platform;
import io.giveway.table.internal.shim.ScalaCollections;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.StreamSourceProvider;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/**
 * Provides {@code format("giveway-changes")} for batch queries and streams. Spark instantiates this
 * class in every session, with or without Hudi.
 */
public final class ChangesProvider
    implements RelationProvider, StreamSourceProvider, DataSourceRegister {
  @Override
  public String shortName() {
    return "giveway-changes";
  }

  @Override
  public BaseRelation createRelation(
      SQLContext sql, scala.collection.immutable.Map<String, String> options) {
    Platform.prepare();
    return ChangeQuery.of(sql.sparkSession(), ScalaCollections.map(options)).batch();
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext sql,
      scala.Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> options) {
    Platform.prepare();
    return new Tuple2<>(
        shortName(), ChangeQuery.of(sql.sparkSession(), ScalaCollections.map(options)).columns());
  }

  @Override
  public Source createSource(
      SQLContext sql,
      String folder,
      scala.Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> options) {
    Platform.prepare();
    return new ChangeStream(ChangeQuery.of(sql.sparkSession(), ScalaCollections.map(options)));
  }
}
