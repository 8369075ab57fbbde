package io.giveway.utilities.internal.source.file;

import com.google.common.collect.AbstractIterator;
import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Failures;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.format.AvroRecords;
import io.giveway.utilities.internal.format.CsvFile;
import io.giveway.utilities.internal.format.CsvOptions;
import io.giveway.utilities.internal.format.JsonFile;
import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.format.RecordReader;
import io.giveway.utilities.internal.format.TextFile;
import io.giveway.utilities.internal.rows.KnownColumns;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Reads files of one format on the executors. */
final class FormatReader implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long BYTES_PER_TASK = 32L << 20;

  private final String format;
  private final RecordLimits limits;
  private final CsvOptions csv;
  private final String encoding;

  FormatReader(String format, Settings settings) {
    this.format = format;
    this.limits = RecordLimits.of(settings);
    this.csv = new CsvOptions(settings);
    this.encoding = csv.encoding().orElse(settings.get(StreamerOptions.ENCODING));
    if (!(encoding.matches("\\w[\\w.:+-]*") && Charset.isSupported(encoding))) {
      throw new GivewayException(
          "The encoding '%s' is unknown. Correct %s or %sencoding, as in ISO-8859-2."
              .formatted(encoding, StreamerOptions.ENCODING.key(), CsvOptions.PREFIX));
    }
  }

  SourceData read(SparkSession spark, List<FileStatus> files) {
    return switch (format) {
      case "parquet" -> ColumnarFiles.parquet(spark, files);
      case "orc" -> ColumnarFiles.orc(spark, files);
      default -> columns -> records(spark, files, columns);
    };
  }

  private JavaRDD<SourceRecord> records(
      SparkSession spark, List<FileStatus> files, KnownColumns columns) {
    JavaSparkContext context = new JavaSparkContext(spark.sparkContext());
    long tasks =
        Math.max(
            context.defaultParallelism(),
            files.stream().mapToLong(FileStatus::getLen).sum() / BYTES_PER_TASK);
    Broadcast<SerializableConfiguration> hadoop =
        context.broadcast(new SerializableConfiguration(Sessions.sessionHadoop(spark)));
    return context
        .parallelize(
            files.stream()
                .map(file -> file.getPath().toUri().toString())
                .collect(Collectors.toList()),
            (int) Math.min(files.size(), tasks))
        .flatMap(uri -> read(new Path(URI.create(uri)), hadoop.value().value(), columns));
  }

  /** Reads a file's records. Closes the file after the last record, or else when the task ends. */
  private Iterator<SourceRecord> read(Path file, Configuration hadoop, KnownColumns columns) {
    // Cleared on close, so that a task with many files does not keep their buffers.
    AtomicReference<RecordReader> open =
        new AtomicReference<>(withFileName(file, () -> open(file, hadoop, columns)));
    TaskCompletionListener close = task -> IOUtils.closeQuietly(open.getAndSet(null));
    TaskContext.get().addTaskCompletionListener(close);
    return new AbstractIterator<>() {
      @Override
      protected @Nullable SourceRecord computeNext() {
        SourceRecord next = withFileName(file, () -> Objects.requireNonNull(open.get()).next());
        if (next != null) {
          return next;
        }
        close.onTaskCompletion(TaskContext.get());
        return endOfData();
      }
    };
  }

  private RecordReader open(Path file, Configuration hadoop, KnownColumns columns)
      throws IOException {
    TextFile text = new TextFile(file, hadoop, Charset.forName(encoding));
    return switch (format) {
      case "json" -> JsonFile.open(text.checked(), limits);
      case "csv" -> new CsvFile(text.checked(), csv, columns, limits);
      default -> AvroRecords.open(file, hadoop);
    };
  }

  /** Runs a step, and adds the file's name to any error. */
  private <T extends @Nullable Object> T withFileName(Path file, IOSupplier<T> step) {
    try {
      return step.get();
    } catch (CharacterCodingException e) {
      throw TextFile.refusal(
          file,
          "it is not text in %s; name its encoding, such as windows-1252 or UTF-16LE, in %s or %sencoding"
              .formatted(encoding, StreamerOptions.ENCODING.key(), CsvOptions.PREFIX));
    } catch (IOException | org.apache.avro.AvroRuntimeException e) {
      throw TextFile.refusal(file, "it cannot be read (%s)".formatted(Failures.describe(e)));
    }
  }
}
