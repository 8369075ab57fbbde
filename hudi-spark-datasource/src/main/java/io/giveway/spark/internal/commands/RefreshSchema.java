package io.giveway.spark.internal.commands;

import io.giveway.spark.internal.read.CatalogSchema;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HoodieCatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.RefreshTableCommand;
import scala.collection.immutable.Seq;

/** Runs {@code REFRESH TABLE} on a Hudi table, and updates an outdated {@link CatalogSchema}. */
final class RefreshSchema extends LeafCommand {
  private final HoodieCatalogTable table;

  private RefreshSchema(HoodieCatalogTable table) {
    this.table = table;
  }

  /** Returns empty for a view, and for a table of another format. */
  static Optional<LogicalPlan> replace(SparkSession spark, RefreshTableCommand refresh) {
    SessionCatalog catalog = spark.sessionState().catalog();
    TableIdentifier name = refresh.tableIdent();
    if (catalog.isTempView(name) || !catalog.tableExists(name)) {
      return Optional.empty();
    }
    CatalogTable entry = catalog.getTempViewOrPermanentTableMetadata(name);
    return ScalaCollections.optional(entry.provider())
        .filter("hudi"::equalsIgnoreCase)
        .map(unused -> new RefreshSchema(new HoodieCatalogTable(spark, entry)));
  }

  @Override
  public Seq<Attribute> output() {
    return ScalaCollections.seq(List.of());
  }

  @Override
  public Seq<Row> run(SparkSession spark) {
    CatalogTable entry = table.table();
    CatalogSchema schema = new CatalogSchema(entry, table.metaClient());
    SessionCatalog catalog = spark.sessionState().catalog();
    if (schema.isOutdated()) {
      catalog
          .externalCatalog()
          .alterTableDataSchema(entry.database(), entry.identifier().table(), schema.current());
    }
    catalog.refreshTable(entry.identifier());
    spark.catalog().refreshTable(entry.identifier().quotedString());
    return ScalaCollections.seq(List.of());
  }
}
