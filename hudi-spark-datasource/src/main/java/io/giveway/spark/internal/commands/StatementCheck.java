package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.read.CatalogSchema;
import io.giveway.spark.internal.support.CompositeKey;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.spark.internal.support.NarrowFiles;
import io.giveway.spark.internal.support.TypeChanges;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HoodieCatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.hudi.command.AlterHoodieTableDropPartitionCommand;
import org.apache.spark.sql.hudi.command.AlterTableCommand;
import org.apache.spark.sql.hudi.command.CreateHoodieTableAsSelectCommand;
import org.apache.spark.sql.hudi.command.InsertIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.MergeIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.TruncateHoodieTableCommand;
import org.apache.spark.sql.hudi.command.UpdateHoodieTableCommand;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Rejects the SQL statements that Hudi would run with a wrong result. */
record StatementCheck(SparkSession spark, TableSetup setup) {
  /** Checks the statement, and returns the setup to run it with. */
  TableSetup run(LogicalPlan command, CommandTarget target) {
    if (command instanceof MergeIntoHoodieTableCommand merge) {
      requireCurrentCatalogSchema(target, merge.mergeInto().targetTable());
      new MergeCheck(merge.mergeInto(), setup.settings()).run();
      new KeyColumns(setup, merge.mergeInto().targetTable().schema())
          .requireStoredSpelling(spark, true);
      return setup.overriding(new MergeClauses(merge.mergeInto(), setup.settings()).options());
    } else if (command instanceof UpdateHoodieTableCommand update) {
      requireCurrentCatalogSchema(target, update.ut().table());
    } else if (command instanceof AlterTableCommand alter) {
      checkTypes(ScalaCollections.list(alter.changes()));
      new NarrowFiles(spark, setup).requireNone();
    } else if (command instanceof AlterHoodieTableDropPartitionCommand drop) {
      ScalaCollections.list(drop.partitionSpecs())
          .forEach(new PartitionSpecCheck(spark, drop.tableIdentifier())::check);
    } else if (command instanceof TruncateHoodieTableCommand truncate
        && truncate.partitionSpec().isDefined()) {
      new PartitionSpecCheck(spark, truncate.tableIdentifier())
          .check(truncate.partitionSpec().get());
    } else if (command instanceof InsertIntoHoodieTableCommand insert) {
      return checkInsert(
          new KeyColumns(setup, insert.logicalRelation().schema()), insert.overwrite());
    } else if (command instanceof CreateHoodieTableAsSelectCommand create) {
      return checkInsert(new KeyColumns(withColumnsOf(create), create.query().schema()), false);
    }
    return setup;
  }

  /** Adds the key and partition columns of the table that is to be created to the setup. */
  private TableSetup withColumnsOf(CreateHoodieTableAsSelectCommand create) {
    Map<String, String> properties = ScalaCollections.map(create.table().storage().properties());
    properties.putAll(ScalaCollections.map(create.table().properties()));
    return setup.with(
        Map.of(
            HoodieTableConfig.RECORDKEY_FIELDS.key(),
            new CaseInsensitiveStringMap(properties).getOrDefault("primaryKey", ""),
            HoodieTableConfig.PARTITION_FIELDS.key(),
            create.table().partitionColumnNames().mkString(",")));
  }

  /** Returns whether the options make {@code INSERT} run as a bulk insert. */
  static boolean insertsInBulk(Settings settings) {
    return settings.is("hoodie.sql.bulk.insert.enable", "true")
        || Stream.of("hoodie.spark.sql.insert.into.operation", "hoodie.datasource.write.operation")
            .anyMatch(key -> settings.is(key, "bulk_insert"));
  }

  private TableSetup checkInsert(KeyColumns keys, boolean overwrites) {
    keys.requireReadablePartitions();
    if (!overwrites) {
      keys.requireStoredSpelling(spark, true);
    } else if (!keys.options().isEmpty() && insertsInBulk(setup.settings())) {
      throw new GivewayException(
          "A bulk insert cannot overwrite %s, because it would format the timestamp or binary values in keys or partition paths differently from an upsert. Nothing was written. Run the statement without hoodie.sql.bulk.insert.enable and the operation bulk_insert."
              .formatted(setup.path()));
    }
    if (overwrites) {
      keys.requireStoredFolders(spark, true);
    }
    return setup.overriding(keys.options());
  }

  private void checkTypes(List<TableChange> changes) {
    Map<String, DataType> types = new HashMap<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.UpdateColumnType update) {
        types.put(String.join(".", update.fieldNames()), update.newDataType());
      }
    }
    if (!types.isEmpty()) {
      new TypeChanges(spark, setup).checkAlteration(types);
    }
  }

  private void requireCurrentCatalogSchema(CommandTarget target, LogicalPlan scanned) {
    CatalogTable entry = target.table().orElseThrow();
    new CatalogSchema(entry, new HoodieCatalogTable(spark, entry).metaClient())
        .requireColumns(scanned.schema());
  }

  /** Adds a check of the {@link CompositeKey} values to the statement's input rows. */
  LogicalPlan withKeyCheck(LogicalPlan command) {
    TableSetup withColumns =
        command instanceof CreateHoodieTableAsSelectCommand create ? withColumnsOf(create) : setup;
    CompositeKey key = new KeyColumns(withColumns, new StructType()).key();
    if (!key.hasSeveralFields()) {
      return command;
    } else if (command instanceof MergeIntoHoodieTableCommand merge) {
      return merge.copy(withKeyCheck(merge.mergeInto(), key));
    } else if (command instanceof InsertIntoHoodieTableCommand insert) {
      return insert.withNewChildInternal(
          withKeyCheck(insert.query(), key, UnaryOperator.identity()));
    } else if (command instanceof CreateHoodieTableAsSelectCommand create) {
      return create.withNewChildInternal(
          withKeyCheck(create.query(), key, UnaryOperator.identity()));
    }
    return command;
  }

  private MergeIntoTable withKeyCheck(MergeIntoTable merge, CompositeKey key) {
    MergeColumns columns = new MergeColumns(merge, setup.settings());
    LogicalPlan source =
        withKeyCheck(
            merge.sourceTable(),
            key,
            field -> columns.lookedUpBy(field).map(Attribute::name).orElse(field));
    return (MergeIntoTable)
        merge.withNewChildren(ScalaCollections.seq(List.of(merge.targetTable(), source)));
  }

  private LogicalPlan withKeyCheck(
      LogicalPlan rows, CompositeKey key, UnaryOperator<String> column) {
    return SparkLine.plan(key.checked(SparkLine.frame(spark, rows), column));
  }
}
