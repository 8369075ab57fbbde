package io.giveway.utilities.internal.source;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.AvroRecords;
import io.giveway.utilities.internal.rows.BadInput;
import io.giveway.utilities.internal.rows.Columns;
import io.giveway.utilities.internal.rows.Item;
import io.giveway.utilities.internal.rows.Limits;
import io.giveway.utilities.internal.rows.Trees;
import io.giveway.utilities.internal.text.CsvFile;
import io.giveway.utilities.internal.text.CsvOptions;
import io.giveway.utilities.internal.text.Cursor;
import io.giveway.utilities.internal.text.JsonFile;
import io.giveway.utilities.internal.text.TextFile;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.mapred.FsInput;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/** Reads files of one format on the executors. */
final class FileReading implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long BYTES_PER_TASK = 32L << 20;

  private final String format;
  private final Limits limits;
  private final CsvOptions csv;
  private final String encoding;

  FileReading(String format, Settings settings) {
    this.format = format;
    this.limits = Limits.of(settings);
    this.csv = new CsvOptions(settings);
    this.encoding = csv.encoding().orElse(settings.get(StreamerOptions.ENCODING));
    if (!encoding.isEmpty()
        && !(encoding.matches("\\w[\\w.:+-]*") && Charset.isSupported(encoding))) {
      throw new GivewayException(
          "The encoding '%s' is unknown. Correct %s or %sencoding, as in ISO-8859-2."
              .formatted(encoding, StreamerOptions.ENCODING.key(), CsvOptions.PREFIX));
    }
  }

  JavaRDD<Item> items(SparkSession spark, List<FileStatus> files, Columns columns) {
    if (format.equals("parquet")) {
      return parquet(spark, files);
    }
    JavaSparkContext context = new JavaSparkContext(spark.sparkContext());
    long tasks =
        Math.max(
            context.defaultParallelism(),
            files.stream().mapToLong(FileStatus::getLen).sum() / BYTES_PER_TASK);
    Broadcast<SerializableConfiguration> hadoop =
        context.broadcast(new SerializableConfiguration(spark.sessionState().newHadoopConf()));
    return context
        .parallelize(
            files.stream()
                .map(file -> file.getPath().toUri().toString())
                .collect(Collectors.toList()),
            (int) Math.min(files.size(), tasks))
        .flatMap(uri -> read(new Path(URI.create(uri)), hadoop.value().value(), columns));
  }

  private Iterator<Item> read(Path file, Configuration hadoop, Columns columns) {
    Reading reading = new Reading(file, naming(file, () -> open(file, hadoop, columns)));
    TaskContext.get().addTaskCompletionListener(reading);
    return reading;
  }

  /** It lets go of its file at the end, or else when the task ends. */
  private static final class Reading
      implements Iterator<Item>, org.apache.spark.util.TaskCompletionListener {
    private final Path file;
    private @Nullable Cursor cursor;
    private Optional<Item> ahead = Optional.empty();

    Reading(Path file, Cursor cursor) {
      this.file = file;
      this.cursor = cursor;
    }

    @Override
    public boolean hasNext() {
      Cursor open = cursor;
      if (ahead.isEmpty() && open != null) {
        ahead = naming(file, () -> Optional.ofNullable(open.next()));
        if (ahead.isEmpty()) {
          onTaskCompletion(TaskContext.get());
        }
      }
      return ahead.isPresent();
    }

    @Override
    public Item next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      Item item = ahead.orElseThrow();
      ahead = Optional.empty();
      return item;
    }

    @Override
    public void onTaskCompletion(TaskContext task) {
      IOUtils.closeQuietly(cursor);
      cursor = null;
    }
  }

  private Cursor open(Path file, Configuration hadoop, Columns columns) throws IOException {
    return switch (format) {
      case "json" -> JsonFile.open(new TextFile(file, hadoop, encoding), limits);
      case "csv" -> new CsvFile(new TextFile(file, hadoop, encoding), csv, columns, limits);
      default -> avro(file, hadoop);
    };
  }

  private static Cursor avro(Path file, Configuration hadoop) throws IOException {
    FsInput input = new FsInput(file, hadoop);
    DataFileReader<GenericRecord> reader = new DataFileReader<>(input, new GenericDatumReader<>());
    AvroRecords records = new AvroRecords(reader.getSchema());
    return new Cursor() {
      private long number;

      @Override
      public @Nullable Item next() throws IOException {
        if (reader.hasNext()) {
          return records.item(file + ", record " + ++number, reader.next());
        }
        // Avro takes a file that ends within a block for a shorter one.
        if (reader.previousSync() != input.length()) {
          throw new IOException("it is cut short");
        }
        return null;
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }

  private static JavaRDD<Item> parquet(SparkSession spark, List<FileStatus> files) {
    Dataset<Row> rows;
    try {
      rows =
          spark
              .read()
              .options(
                  Map.of(
                      "mergeSchema",
                      "true",
                      "recursiveFileLookup",
                      "true",
                      "__globPaths__",
                      "false",
                      "ignoreCorruptFiles",
                      "false",
                      "ignoreMissingFiles",
                      "false"))
              .parquet(
                  files.stream().map(file -> file.getPath().toString()).toArray(String[]::new));
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      throw new BadInput(
          "The Parquet files from %s on cannot be read together: %s. Move a damaged file away; if their types differ, read them one by one with --source-limit 1."
              .formatted(files.get(0).getPath(), Failures.describe(e)));
    }
    StructType type = rows.schema();
    return rows.select("*", "_metadata.file_path", "_metadata.row_index")
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(
            row ->
                Item.typed(
                    row.getString(type.size()) + ", row " + (row.getLong(type.size() + 1) + 1),
                    Trees.of(row, type),
                    type));
  }

  private static <T> T naming(Path file, IOSupplier<T> step) {
    try {
      return step.get();
    } catch (CharacterCodingException e) {
      throw TextFile.refusal(
          file,
          "it has bytes that are not of its encoding; name the right one in "
              + StreamerOptions.ENCODING.key());
    } catch (IOException | org.apache.avro.AvroRuntimeException e) {
      throw TextFile.refusal(file, "it cannot be read (%s)".formatted(Failures.describe(e)));
    }
  }
}
