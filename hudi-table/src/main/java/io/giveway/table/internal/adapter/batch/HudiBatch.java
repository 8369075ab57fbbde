package io.giveway.table.internal.adapter.batch;

import io.giveway.table.internal.config.PartitionPatterns;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.hudi.DataSourceWriteOptions;
import org.apache.hudi.HoodieCreateRecordUtils;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.HoodieSparkSqlWriter;
import org.apache.hudi.HoodieSparkSqlWriterInternal;
import org.apache.hudi.HoodieSparkUtils;
import org.apache.hudi.HoodieWriterUtils;
import org.apache.hudi.client.HoodieWriteResult;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.commit.DatasetBulkInsertCommitActionExecutor;
import org.apache.hudi.commit.DatasetBulkInsertOverwriteCommitActionExecutor;
import org.apache.hudi.commit.DatasetBulkInsertOverwriteTableCommitActionExecutor;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.CommitUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieInternalConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.index.SparkHoodieIndexFactory;
import org.apache.hudi.keygen.factory.HoodieSparkKeyGeneratorFactory;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A batch whose instant has started. Converts its rows to the inputs of Hudi's operations.
 *
 * @param asRows whether it is a bulk insert with Hudi's row writer
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public record HudiBatch(
    BatchClient client,
    Dataset<Row> rows,
    Optional<Deletes> deletes,
    WriteOperationType operation,
    boolean asRows,
    HoodieTableMetaClient table,
    String instant) {
  /** Starts the instant. {@code given} are the user's options, without Hudi's defaults. */
  public static HudiBatch start(
      BatchClient client, Dataset<Row> rows, Optional<Deletes> deletes, Map<String, String> given) {
    HoodieWriteConfig config = client.getConfig();
    WriteOperationType operation =
        new HoodieSparkSqlWriterInternal()
            .deduceOperation(
                config,
                HoodieWriterUtils.getParamsWithAlternatives(ScalaCollections.immutable(given)),
                rows);
    String overwrite = config.getString(HoodieInternalConfig.BULKINSERT_OVERWRITE_OPERATION_TYPE);
    boolean asRows =
        operation == WriteOperationType.BULK_INSERT
            && config.getBoolean(DataSourceWriteOptions.ENABLE_ROW_WRITER());
    if (asRows && overwrite != null) {
      operation = WriteOperationType.fromValue(overwrite);
    }
    HoodieTableMetaClient table = client.openTable();
    String instant =
        operation == WriteOperationType.DELETE_PARTITION
            ? client.startDeletePartitionCommit(table)
            : client.startCommit(CommitUtils.getCommitActionType(operation, table.getTableType()));
    if (!client.isWarm()) {
      table.reloadTableConfig(); // Starting an instant may upgrade the table.
    }
    return new HudiBatch(client, rows, deletes, operation, asRows, table, instant);
  }

  /** Converts the rows to records in the client's schema. An insert may drop duplicates. */
  public JavaRDD<HoodieRecord<Object>> records() {
    return records(rows);
  }

  public Optional<Tombstones> tombstones() {
    return deletes.map(
        gone ->
            new Tombstones(
                gone.areKeys()
                    ? gone.rows()
                        .javaRDD()
                        .map(row -> new HoodieKey(row.getString(0), row.getString(1)))
                    : records(gone.rows()).map(HoodieRecord::getKey),
                gone.except().map(kept -> records(kept).map(HoodieRecord::getKey)),
                SparkHoodieIndexFactory.isGlobalIndex(client.getConfig()),
                client.getConfig().getRecordMerger().getRecordType()));
  }

  private JavaRDD<HoodieRecord<Object>> records(Dataset<Row> rows) {
    HoodieWriteConfig config = client.getConfig();
    HoodieSchema writer = writerSchema();
    JavaSparkContext spark = HoodieSparkEngineContext.getSparkContext(client.getEngineContext());
    scala.collection.immutable.Map<String, String> options =
        ScalaCollections.immutable(Settings.of(config.getProps()).asMap());
    JavaRDD records =
        HoodieCreateRecordUtils.createHoodieRecordRdd(
            new HoodieCreateRecordUtils.createHoodieRecordRddArgs(
                rows,
                config,
                options,
                writer.getName(),
                writer.getNamespace().orElse(null),
                writer,
                HoodieSchema.parse(config.getSchema()),
                operation,
                instant,
                false,
                false,
                false,
                table.getTableConfig()));
    return HoodieSparkSqlWriterInternal.handleInsertDuplicates(
        records, config, operation, spark, options);
  }

  public JavaRDD<HoodieKey> keys() {
    TypedProperties options = TypedProperties.copy(client.getConfig().getProps());
    return HoodieSparkUtils.createRdd(rows, "record", "hoodie")
        .toJavaRDD()
        .mapPartitions(
            part ->
                IteratorUtils.transformedIterator(
                    part, HoodieSparkKeyGeneratorFactory.createKeyGenerator(options)::getKey));
  }

  /** Returns the partitions to drop: from the options if listed there, else from the rows. */
  public List<String> partitions() {
    HoodieWriteConfig config = client.getConfig();
    String listed = config.getString(DataSourceWriteOptions.PARTITIONS_TO_DELETE());
    return listed == null
        ? keys().map(HoodieKey::getPartitionPath).distinct().collect()
        : FSUtils.getAllPartitionPaths(client.getEngineContext(), table, config.getMetadataConfig())
            .stream()
            .filter(PartitionPatterns.matching(List.of(listed.replace("%2A", "*").split(",", 0))))
            .toList();
  }

  /** Runs Hudi's row-writer bulk insert, which creates no Hudi records. */
  public HoodieWriteResult writeAsRows() {
    HoodieWriteConfig given = client.getConfig();
    HoodieWriteConfig config =
        HoodieSparkSqlWriter.getBulkInsertRowConfig(
            Option.of(writerSchema()), given, given.getBasePath(), given.getTableName());
    return (switch (operation) {
          case BULK_INSERT -> new DatasetBulkInsertCommitActionExecutor(config, client, instant);
          case INSERT_OVERWRITE ->
              new DatasetBulkInsertOverwriteCommitActionExecutor(config, client, instant);
          case INSERT_OVERWRITE_TABLE ->
              new DatasetBulkInsertOverwriteTableCommitActionExecutor(config, client, instant);
          default -> throw new HoodieException(operation + " cannot run as a bulk insert");
        })
        .execute(rows, table.getTableConfig().isTablePartitioned());
  }

  /** The write schema, with any partition columns that are left out of the files. */
  private HoodieSchema writerSchema() {
    HoodieWriteConfig config = client.getConfig();
    HoodieSchema stored = HoodieSchema.parse(config.getSchema());
    return config.getBoolean(DataSourceWriteOptions.DROP_PARTITION_COLUMNS())
        ? HoodieSchemaUtils.mergeSchemas(
            stored,
            HoodieSchemaConversionUtils.convertUserStructTypeToHoodieSchema(
                rows.schema(), stored.getName(), stored.getNamespace().orElse(null)))
        : stored;
  }
}
