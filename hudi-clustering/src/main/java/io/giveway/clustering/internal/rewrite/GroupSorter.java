package io.giveway.clustering.internal.rewrite;

import com.google.common.collect.Maps;
import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.ColumnFileWriter;
import io.giveway.parquet.internal.columns.FileKeys;
import io.giveway.parquet.internal.columns.RowShredder;
import io.giveway.parquet.internal.columns.StoredFile;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.parquet.internal.sort.FileSorter;
import io.giveway.parquet.internal.sort.SortInput;
import io.giveway.table.internal.adapter.KeyFooter;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.files.Calendar;
import io.giveway.table.internal.files.StorageFile;
import io.giveway.table.internal.runtime.MemoryBudget;
import io.giveway.table.internal.runtime.Threshold;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Sorts the base files of a group by column, for ordinary plans and for catch-up alike. */
public final class GroupSorter {
  /** The keys of a footer that describe its schema, and not its rows. */
  private static final Set<String> SCHEMA_KEYS =
      Set.of(
          "parquet.avro.schema", "writer.model.name", "org.apache.spark.sql.parquet.row.metadata");

  private static final int FILE_NAME = HoodieRecord.FILENAME_META_FIELD_ORD;

  /** A file that the sort wrote. */
  public record Sorted(StoragePath path, int rows, long bytes) {}

  private final HoodieStorage storage;
  private final HoodieWriteConfig config;
  private final SortInput input;
  private final Calendar calendar;
  private Map<String, String> footerKeys = Map.of();
  private boolean writesFileName = true;

  /**
   * Reads the footers.
   *
   * @throws UnsupportedLayoutException if Spark has to sort the files
   */
  public GroupSorter(
      HoodieStorage storage, HoodieWriteConfig config, List<String> paths, StructType tableSchema)
      throws IOException {
    this.storage = storage;
    this.config = config;
    List<ColumnFile> files = new ArrayList<>();
    List<ParquetMetadata> footers = new ArrayList<>();
    for (String name : paths) {
      StoragePath path = new StoragePath(name);
      long length = storage.getPathInfo(path).getLength();
      try (ColumnFile file = BaseFileCache.open(storage, path, length)) {
        footers.add(file.footer());
        files.add(new ColumnFile(new StorageFile(storage, path), length, file.footer()));
      }
    }
    input = new SortInput(files);
    calendar =
        footers.stream()
            .flatMap(footer -> Calendar.of(footer).stream())
            .findFirst()
            .orElse(Calendar.PROLEPTIC);
    if (calendar == Calendar.LEGACY
        || !footers.stream().allMatch(calendar::suits)) { // guard: group-calendar
      throw new UnsupportedLayoutException("old dates in Spark's legacy calendar, or in several");
    }
    if (!hasColumns(input.schema(), tableSchema)) {
      throw new UnsupportedLayoutException("files with another schema than the table's");
    }
    footers.stream()
        .map(ParquetMetadata::getFileMetaData)
        .filter(footer -> footer.getSchema().equals(input.schema()))
        .findFirst()
        .ifPresent(
            widest ->
                footerKeys =
                    calendar.stated(
                        Maps.filterKeys(widest.getKeyValueMetaData(), SCHEMA_KEYS::contains)));
  }

  /**
   * For catch-up: gives the new files the schema and the footer keys of the given writer, and puts
   * into each row's {@code _hoodie_file_name} the id of the file group that the row came from.
   */
  public void keepOrigins(RowShredder<?> writer, List<String> fileIds) {
    input.widenTo(writer.schema());
    if (calendar != Calendar.PROLEPTIC) {
      throw new UnsupportedLayoutException("old dates in a calendar that their files do not state");
    }
    input.label(FILE_NAME, fileIds);
    footerKeys = calendar.statedIfMissing(writer.footerKeys());
    writesFileName = false;
  }

  /** Waits for memory, then writes {@code files} files, or more if they would be too large. */
  public List<Sorted> sort(
      List<String> sortBy, int files, Supplier<StoragePath> newPaths, BooleanSupplier cancelled)
      throws IOException, InterruptedException {
    long target = config.getClusteringTargetFileMaxBytes();
    // Hudi's writers may exceed the target size by as much.
    long tolerated = (long) (target * (1 + config.getParquetCompressionRatio()));
    FileSorter sorter =
        new FileSorter(
            input,
            sortBy,
            HoodieRecord.RECORD_KEY_META_FIELD_ORD,
            StorageFile.layout(config, storage.getConf()),
            new FileSorter.Sizing(Math.max(1, files), target, tolerated));
    if (Threshold.SORT_HEAP_BYTES.isPassedBy(sorter.heapBytes())) {
      throw new UnsupportedLayoutException(
          "a group that may need %d MB of heap, where %d MB are allowed"
              .formatted(sorter.heapBytes() >> 20, Threshold.SORT_HEAP_BYTES.limit() >> 20));
    }
    List<Sorted> written = new ArrayList<>();
    try (MemoryBudget.Reservation memory = new MemoryBudget.Reservation()) {
      memory.await(sorter.heapBytes());
      sorter.write(() -> output(newPaths.get(), cancelled, written));
    }
    return written;
  }

  private FileSorter.Output output(
      StoragePath path, BooleanSupplier cancelled, List<Sorted> written) {
    return new FileSorter.Output() {
      @Override
      public StoredFile file() {
        return new StorageFile(storage, path);
      }

      @Override
      public Map<Integer, String> constants() {
        return writesFileName ? Map.of(FILE_NAME, path.getName()) : Map.of();
      }

      @Override
      public void checkCancelled() {
        if (cancelled.getAsBoolean()
            || (TaskContext.get() != null && TaskContext.get().isInterrupted())) {
          throw new CancellationException("The sort into " + path + " was cancelled");
        }
      }

      @Override
      public void finish(ColumnFileWriter writer, Column keys) throws IOException {
        ColumnFileWriter.Written file = writer.finish(KeyFooter.of(footerKeys, keys, config));
        BaseFileCache.put(
            path, file.length(), new BaseFileCache.Entry(file.footer(), new FileKeys(keys)));
        written.add(new Sorted(path, keys.rows(), file.length()));
      }
    };
  }

  private static boolean hasColumns(MessageType stored, StructType expected) {
    try {
      return DataType.equalsIgnoreNullability(
          new ParquetToSparkSchemaConverter(new SQLConf()).convert(stored), expected);
    } catch (
        Exception typeUnknownToSpark) { // Spark throws checked exceptions without declaring them.
      return false;
    }
  }
}
