package io.giveway.table.internal.adapter.merge;

import io.giveway.parquet.internal.columns.RowShredder;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.adapter.ExpectedWarnings;
import io.giveway.table.internal.adapter.storage.FencedStorage;
import io.giveway.table.internal.adapter.storage.InlineFiles;
import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.write.BaseFileWriter;
import io.giveway.table.internal.write.OldFile;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.HoodieAvroWriteSupport;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.HoodieConfig;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.engine.TaskContextSupplier;
import org.apache.hudi.common.fs.ConsistencyGuard;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.util.FileFormatUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.io.storage.HoodieAvroFileWriter;
import org.apache.hudi.io.storage.HoodieFileReader;
import org.apache.hudi.io.storage.HoodieFileReaderFactory;
import org.apache.hudi.io.storage.HoodieFileWriter;
import org.apache.hudi.io.storage.HoodieFileWriterFactory;
import org.apache.hudi.io.storage.HoodieSparkFileWriter;
import org.apache.hudi.io.storage.HoodieSparkFileWriterFactory;
import org.apache.hudi.io.storage.HoodieSparkIOFactory;
import org.apache.hudi.io.storage.hadoop.HoodieAvroFileReaderFactory;
import org.apache.hudi.io.storage.hadoop.HoodieAvroFileWriterFactory;
import org.apache.hudi.io.storage.row.HoodieRowParquetWriteSupport;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.avro.HoodieAvroParquetSchemaConverter;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.HoodieInternalRowUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The IO factory that gives Hudi's handles a {@link BaseFileWriter} instead of Parquet's writer,
 * and the corrected readers {@link StoredValues} and {@link TrueRanges}.
 */
public final class ColumnWriters extends HoodieSparkIOFactory {
  static {
    // An executor loads this class for its first file, on every write path.
    ExpectedWarnings.silence();
  }

  /** Hudi calls it by reflection. */
  public ColumnWriters(HoodieStorage storage) {
    super(InlineFiles.closing(storage));
  }

  /** Returns an option that is set and that only Parquet's own writer supports, if any. */
  public static Optional<String> obstacle(HoodieConfig config, Configuration hadoop) {
    if (!config.getBooleanOrDefault(TableOptions.SPLICE.key(), true)) {
      return Optional.of("the option " + TableOptions.SPLICE.key());
    }
    return Stream.concat(
            Stream.of(
                    HoodieStorageConfig.HOODIE_AVRO_WRITE_SUPPORT_CLASS,
                    HoodieStorageConfig.HOODIE_PARQUET_SPARK_ROW_WRITE_SUPPORT_CLASS,
                    HoodieStorageConfig.HOODIE_PARQUET_CONFIG_INJECTOR_CLASS)
                .filter(
                    option ->
                        config.contains(option)
                            && !config
                                .getString(option)
                                .equals(option.hasDefaultValue() ? option.defaultValue() : ""))
                .map(ConfigProperty::key),
            Stream.of("parquet.crypto.factory.class", "parquet.bloom.filter.enabled")
                .filter(prefix -> !hadoop.getPropsWithPrefix(prefix).isEmpty()))
        .findFirst()
        .map(key -> "the option " + key);
  }

  /** Unwraps a handle's writer. Throws UnsupportedLayoutException for a stock Hudi writer. */
  static BaseFileWriter<?> of(HoodieFileWriter writer, HoodieConfig config, HoodieStorage storage) {
    if (writer instanceof ByColumn ours) {
      return ours.file();
    }
    throw new UnsupportedLayoutException(
        fallbackReason(config, storage)
            .orElse("a file format other than Parquet, or a custom IO factory"));
  }

  /** Returns a shredder that produces the same columns as Hudi's Avro writer. */
  public static RowShredder<IndexedRecord> avroShredder(
      HoodieSchema schema, HoodieConfig config, Configuration hadoop) {
    MessageType columns =
        HoodieAvroParquetSchemaConverter.getAvroSchemaConverter(hadoop).convert(schema);
    return new RowShredder<>(
        new HoodieAvroWriteSupport<>(columns, schema, Option.empty(), config.getProps()), hadoop);
  }

  /** Closes what a failed merge has open. Hudi never closes such a handle. */
  static void abandon(HoodieFileWriter writer, @Nullable OldFile old, Exception failure) {
    try (old) {
      if (writer instanceof ByColumn ours) {
        ours.file().abandon();
      }
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
  }

  @Override
  public HoodieFileWriterFactory getWriterFactory(HoodieRecord.HoodieRecordType type) {
    return switch (type) {
      case AVRO -> new AvroFactory(storage);
      case SPARK -> new RowFactory(storage);
      default -> super.getWriterFactory(type);
    };
  }

  /** Every Hudi meta client gets its storage from this method. */
  @Override
  public HoodieStorage getStorage(
      StoragePath path,
      boolean retries,
      long maxPauseMs,
      int maxTries,
      long firstPauseMs,
      String retried,
      ConsistencyGuard guard) {
    return new FencedStorage(
        path, storage.getConf(), retries, maxPauseMs, maxTries, firstPauseMs, retried, guard);
  }

  @Override
  public FileFormatUtils getFileFormatUtils(HoodieFileFormat format) {
    return format == HoodieFileFormat.PARQUET && SpliceOptions.isOn(hadoop(storage))
        ? new TrueRanges()
        : super.getFileFormatUtils(format);
  }

  @Override
  public HoodieFileReaderFactory getReaderFactory(HoodieRecord.HoodieRecordType type) {
    if (type != HoodieRecord.HoodieRecordType.AVRO || !SpliceOptions.isOn(hadoop(storage))) {
      return super.getReaderFactory(type);
    }
    return new HoodieAvroFileReaderFactory(storage) {
      @Override
      @SuppressWarnings("rawtypes") // Hudi's signature.
      protected HoodieFileReader newParquetFileReader(StoragePath path) {
        return new StoredValues(storage, path);
      }
    };
  }

  private static Optional<String> fallbackReason(HoodieConfig config, HoodieStorage storage) {
    return config.getBooleanOrDefault(HoodieTableConfig.POPULATE_META_FIELDS)
        ? obstacle(config, hadoop(storage))
        : Optional.of("a table without meta fields");
  }

  private static boolean needsStockWriter(
      HoodieConfig config, HoodieStorage storage, HoodieSchema schema) {
    return fallbackReason(config, storage).isPresent()
        || schema.getField(HoodieRecord.RECORD_KEY_METADATA_FIELD).isEmpty();
  }

  private static Configuration hadoop(HoodieStorage storage) {
    return storage.getConf().unwrapAs(Configuration.class);
  }

  private static final class AvroFactory extends HoodieAvroFileWriterFactory {
    AvroFactory(HoodieStorage storage) {
      super(storage);
    }

    @Override
    protected HoodieFileWriter newParquetFileWriter(
        String instant,
        StoragePath path,
        HoodieConfig config,
        HoodieSchema schema,
        TaskContextSupplier task)
        throws IOException {
      if (needsStockWriter(config, storage, schema)) {
        return super.newParquetFileWriter(instant, path, config, schema, task);
      }
      RowShredder<IndexedRecord> shredder = avroShredder(schema, config, hadoop(storage));
      BaseFileWriter<IndexedRecord> file = new BaseFileWriter<>(storage, path, config, shredder);
      file.copyNumbers();
      return new AvroWriter(file, instant, task);
    }
  }

  private static final class RowFactory extends HoodieSparkFileWriterFactory {
    RowFactory(HoodieStorage storage) {
      super(storage);
    }

    @Override
    protected HoodieFileWriter newParquetFileWriter(
        String instant,
        StoragePath path,
        HoodieConfig config,
        HoodieSchema schema,
        TaskContextSupplier task)
        throws IOException {
      if (needsStockWriter(config, storage, schema)) {
        return super.newParquetFileWriter(instant, path, config, schema, task);
      }
      HoodieRowParquetWriteSupport support =
          new HoodieRowParquetWriteSupport(
              hadoop(storage),
              HoodieInternalRowUtils.getCachedSchema(schema),
              Option.empty(),
              config);
      RowShredder<InternalRow> shredder = new RowShredder<>(support, support.getHadoopConf());
      return new RowWriter(new BaseFileWriter<>(storage, path, config, shredder), instant, task);
    }
  }

  private interface ByColumn {
    BaseFileWriter<?> file();
  }

  private record AvroWriter(
      BaseFileWriter<IndexedRecord> file, String instant, TaskContextSupplier task)
      implements HoodieAvroFileWriter, ByColumn {
    @Override
    public boolean canWrite() {
      return file.canWrite();
    }

    @Override
    public void writeAvroWithMetadata(HoodieKey key, IndexedRecord row) throws IOException {
      prepRecordWithMetadata(
          key, row, instant, task.getPartitionIdSupplier().get(), file.position(), file.name());
      file.write(row);
    }

    @Override
    public void writeAvro(String key, IndexedRecord row) throws IOException {
      file.write(row);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }

  private record RowWriter(
      BaseFileWriter<InternalRow> file, String instant, TaskContextSupplier task)
      implements HoodieSparkFileWriter, ByColumn {
    @Override
    public boolean canWrite() {
      return file.canWrite();
    }

    @Override
    public void writeRowWithMetadata(HoodieKey key, InternalRow row) throws IOException {
      String[] meta = { // In the order of Hudi's meta fields.
        instant,
        HoodieRecord.generateSequenceId(
            instant, task.getPartitionIdSupplier().get(), file.position()),
        key.getRecordKey(),
        key.getPartitionPath(),
        file.name()
      };
      for (int field = 0; field < meta.length; field++) {
        row.update(field, UTF8String.fromString(meta[field]));
      }
      file.write(row);
    }

    @Override
    public void writeRow(String key, InternalRow row) throws IOException {
      file.write(row);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
