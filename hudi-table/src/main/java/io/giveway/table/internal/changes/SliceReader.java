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
   * Reads the slice's rows, with the file id in the file name column. A row is valid only until the
   * next one is read.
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
   * Reads the slice's rows unchanged, merging log blocks up to the requested time {@code latest}.
   *
   * @param baseRows the wanted rows of the base file, if the caller has already read them
   */
  ClosableIterator<InternalRow> rowsUpTo(
      FileSlice slice, String latest, Optional<List<InternalRow>> baseRows) throws IOException {
    if (baseRows.isPresent() && !slice.hasLogFiles()) {
      return ClosableIterator.wrap(baseRows.get().iterator());
    }
    HoodieFileGroupReader<InternalRow> reader =
        baseRows.isPresent()
            ? merger.upTo(latest).open(slice, baseRows.get(), MemoryBudget.MERGE_BYTES)
            : merger.upTo(latest).open(slice, schema, byPosition, MemoryBudget.MERGE_BYTES);
    return reader.getClosableIterator();
  }

  /** Returns the keys that the chosen log files of a slice write or delete. */
  public KeySet keysIn(FileSlice slice, Predicate<HoodieLogFile> chosen) throws IOException {
    FileSlice logs = new FileSlice(slice.getFileGroupId(), slice.getBaseInstantTime());
    slice.getLogFiles().filter(chosen).forEach(logs::addLogFile);
    KeySet keys = new KeySet();
    if (logs.getLogFiles().allMatch(HoodieLogFile::isCDC)) {
      return keys; // Hudi's reader skips CDC logs, and fails if no other log is left.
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
