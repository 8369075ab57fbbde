package io.giveway.table.internal.changes;

import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.table.internal.adapter.merge.SliceMerger;
import io.giveway.table.internal.runtime.MemoryBudget;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.table.InstantSchema;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.AvroConversionUtils;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.common.config.HoodieReaderConfig;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.CloseableMappingIterator;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Reads the whole rows of file slices, in any JVM. */
public final class SliceReader implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int ORIGIN = HoodieRecord.FILENAME_META_FIELD_ORD;

  private final SliceMerger merger;
  private final HoodieSchema schema;
  private final boolean byPosition;

  /** {@code latest} is the requested time of the last commit to read. */
  public SliceReader(HudiTable table, Timeline now, InstantSchema columns, String latest) {
    HoodieWriteConfig config = table.config();
    schema = withMetaFields(columns);
    byPosition = config.getBooleanOrDefault(HoodieReaderConfig.MERGE_USE_RECORD_POSITIONS);
    merger =
        new SliceMerger(
            table.context(),
            now.metaClient(),
            config,
            schema,
            columns.internal().orElse(""),
            latest);
  }

  static HoodieSchema withMetaFields(InstantSchema columns) {
    return HoodieSchemaUtils.addMetadataFields(HoodieSchema.parse(columns.avro()));
  }

  HoodieSchema schema() {
    return schema;
  }

  public StructType columns() {
    return HoodieSchemaConversionUtils.convertHoodieSchemaToStructType(schema);
  }

  /**
   * The slice's rows, each with its file id in place of its file's name. A row is valid until the
   * next.
   */
  public ClosableIterator<InternalRow> rows(FileSlice slice) throws IOException {
    UTF8String origin = UTF8String.fromString(slice.getFileId());
    StructType columns = columns();
    return new CloseableMappingIterator<>(
        merger.open(slice, schema, byPosition, MemoryBudget.MERGE_BYTES).getClosableIterator(),
        row -> {
          Object[] values = new Object[columns.size()];
          Arrays.setAll(
              values,
              field ->
                  row.isNullAt(field) ? null : row.get(field, columns.fields()[field].dataType()));
          values[ORIGIN] = origin;
          return new GenericInternalRow(values);
        });
  }

  /**
   * The slice's rows as they are, with the log files up to that requested time.
   *
   * @param baseRows those of its base file that are wanted, if they have been read
   */
  ClosableIterator<InternalRow> rowsUpTo(
      FileSlice slice, String latest, Optional<List<InternalRow>> baseRows) throws IOException {
    if (baseRows.isEmpty()) {
      return merger
          .upTo(latest)
          .open(slice, schema, byPosition, MemoryBudget.MERGE_BYTES)
          .getClosableIterator();
    }
    return slice.hasLogFiles()
        ? merger
            .upTo(latest)
            .open(slice, baseRows.get(), MemoryBudget.MERGE_BYTES)
            .getClosableIterator()
        : ClosableIterator.wrap(baseRows.get().iterator());
  }

  /** The keys that some of a slice's log files write or delete. */
  public KeySet keysIn(FileSlice slice, Predicate<HoodieLogFile> chosen) throws IOException {
    FileSlice logs = new FileSlice(slice.getFileGroupId(), slice.getBaseInstantTime());
    slice.getLogFiles().filter(chosen).forEach(logs::addLogFile);
    KeySet keys = new KeySet();
    if (logs.getLogFiles().allMatch(HoodieLogFile::isCDC)) {
      return keys; // Hudi's reader leaves those out, and fails if it has no other.
    }
    try (HoodieFileGroupReader<InternalRow> reader =
        merger.open(
            logs, HoodieSchemaUtils.getRecordKeySchema(), false, MemoryBudget.MERGE_BYTES)) {
      reader.getLogRecordsOnly().forEachRemaining(record -> keys.add(record.getRecordKey()));
    }
    return keys;
  }

  public Function<InternalRow, IndexedRecord> toAvro() {
    return AvroConversionUtils.createInternalRowToAvroConverter(columns(), schema, false)::apply;
  }
}
