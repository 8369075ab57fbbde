package io.giveway.table.internal.changes;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.FileSplice;
import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.parquet.internal.columns.RowAssembler;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.adapter.merge.ColumnWriters;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.files.Calendar;
import io.giveway.table.internal.files.StorageFile;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.table.HudiTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.AvroConversionUtils;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.parquet.avro.AvroReadSupport;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the rows of given keys from a base file, decoding only the pages that hold them. */
final class ChosenRows implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int KEY = HoodieRecord.RECORD_KEY_META_FIELD_ORD;

  /** The table's current Parquet schema, as text. */
  private final String layout;

  private final HoodieSchema schema;
  private final StructType columns;

  /** Each task has its own copy of this object. */
  private transient @Nullable Function<GenericRecord, InternalRow> converter;

  ChosenRows(HudiTable table, HoodieSchema schema, StructType columns) {
    this.layout =
        ColumnWriters.avroShredder(schema, table.config(), table.hadoop()).schema().toString();
    this.schema = schema;
    this.columns = columns;
  }

  /**
   * Returns the rows of the wanted keys, with empty sequence numbers and file names.
   *
   * @throws UnsupportedLayoutException if Hudi's reader has to read the file
   */
  List<InternalRow> read(HoodieStorage storage, HoodieBaseFile base, KeySet wanted)
      throws IOException {
    BaseFileCache.Entry known =
        BaseFileCache.read(storage, base.getStoragePath(), base.getFileSize());
    if (!Calendar.PROLEPTIC.suits(known.footer())) {
      throw new UnsupportedLayoutException("old dates in another calendar");
    }
    IntStream.Builder hits = IntStream.builder();
    known.keys().find(wanted, (row, key) -> hits.add(row));
    int[] positions = hits.build().toArray();
    if (positions.length == 0) {
      return List.of();
    }
    MessageType parquet = MessageTypeParser.parseMessageType(layout);
    try (ColumnFile file =
        new ColumnFile(
            new StorageFile(storage, base.getStoragePath()), base.getFileSize(), known.footer())) {
      FileSplice source = new FileSplice(file, parquet);
      if (Threshold.ROW_BUFFER_BYTES.isPassedBy(
          (long) ((double) source.heapBytes() * positions.length / known.keys().rows()))) {
        throw new UnsupportedLayoutException("more changed rows than fit in memory");
      }
      Set<Integer> blank =
          Set.of(
              HoodieRecord.COMMIT_SEQNO_METADATA_FIELD_ORD, HoodieRecord.FILENAME_META_FIELD_ORD);
      List<Column> rows =
          new ArrayList<>(
              source.read(positions, column -> column != KEY && !blank.contains(column)));
      rows.set(KEY, new Column(parquet.getColumns().get(KEY)));
      IntStream.of(positions)
          .forEach(row -> rows.get(KEY).addRows(known.keys().column(), row, row + 1));
      blank.forEach(
          column ->
              rows.set(
                  column, Column.constant(parquet.getColumns().get(column), "", positions.length)));
      RecordReader<GenericRecord> records =
          RowAssembler.of(
              parquet,
              rows,
              new AvroReadSupport<GenericRecord>(GenericData.get())
                  .prepareForRead(
                      storage.getConf().unwrapAs(Configuration.class),
                      Map.of(),
                      parquet,
                      new ReadSupport.ReadContext(
                          parquet, Map.of("avro.read.schema", schema.toAvroSchema().toString()))));
      Function<GenericRecord, InternalRow> convert = converter();
      return IntStream.range(0, positions.length)
          .mapToObj(row -> convert.apply(records.read()))
          .toList();
    }
  }

  private Function<GenericRecord, InternalRow> converter() {
    if (converter == null) {
      scala.Function1<GenericRecord, scala.Option<InternalRow>> toRow =
          AvroConversionUtils.createAvroToInternalRowConverter(schema, columns);
      UnsafeProjection pack = UnsafeProjection.create(columns);
      converter = record -> pack.apply(toRow.apply(record).get()).copy();
    }
    return converter;
  }
}
