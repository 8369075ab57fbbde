package io.giveway.spark.internal.support;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import java.util.Arrays;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * Finds writes whose schema has to be committed before their rows. To update a record index, Hudi
 * reads a write's new log files with the schema of the commit before it, and fails on a column that
 * has become wider. Its streaming writes to the metadata table do not, but Giveway turns those off.
 */
public final class SchemaWidening {
  private SchemaWidening() {}

  public static boolean needsOwnCommit(SparkSession spark, TableSetup setup, StructType rows) {
    return new TableProperties(setup.path(), Sessions.hadoop(spark))
        .read()
        .filter(SchemaWidening::indexesLogs)
        .map(
            unused ->
                GuardedTable.open(Sessions.context(spark, setup.path()), setup)
                    .config()
                    .getSchema())
        .map(HoodieSchema::parse)
        .map(HoodieSchemaConversionUtils::convertHoodieSchemaToStructType)
        .filter(before -> widens(before, rows))
        .isPresent();
  }

  private static boolean indexesLogs(Settings table) {
    return table.is(HoodieTableConfig.TYPE.key(), HoodieTableType.MERGE_ON_READ.name())
        && Settings.split(table.text(HoodieTableConfig.TABLE_METADATA_PARTITIONS.key()).orElse(""))
            .contains(MetadataPartitionType.RECORD_INDEX.getPartitionPath());
  }

  private static boolean widens(DataType from, DataType to) {
    if (from instanceof StructType before && to instanceof StructType after) {
      return Arrays.stream(before.fields())
          .filter(field -> after.getFieldIndex(field.name()).isDefined())
          .anyMatch(field -> widens(field.dataType(), after.apply(field.name()).dataType()));
    }
    if (from instanceof ArrayType before && to instanceof ArrayType after) {
      return widens(before.elementType(), after.elementType());
    }
    if (from instanceof MapType before && to instanceof MapType after) {
      return widens(before.valueType(), after.valueType());
    }
    return !from.sameType(to) && Catalyst.canUpCast(from, to);
  }
}
