package io.giveway.utilities.internal.source;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.StreamerOptions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/** The files under a folder, the oldest first. */
final class FileInput implements Input {
  private static final Pattern PASSED_OVER =
      Pattern.compile(
          "(?is)([._]|~\\$).*|.*(~|\\.(tmp|temp|_COPYING_|part|partial|filepart|crdownload|inprogress|swp))");

  private final SparkSession spark;
  private final FileReading reading;
  private final long limit;
  private final Duration lookBack;
  private final Path root;
  private final Configuration hadoop;

  FileInput(SparkSession spark, Settings settings, FileReading reading, long limit) {
    this.spark = spark;
    this.reading = reading;
    this.limit = limit;
    this.lookBack = settings.get(StreamerOptions.LOOK_BACK);
    this.root =
        new Path(StockKeys.require(settings, StockKeys.ROOT, "the folder of the input files"));
    this.hadoop = spark.sessionState().newHadoopConf();
  }

  @Override
  public Optional<Fetch> fetch(Position from) {
    ReadFiles read = ReadFiles.of(from);
    List<FileStatus> fresh = new ArrayList<>();
    try {
      collect(root.getFileSystem(hadoop), root, read, fresh);
    } catch (FileNotFoundException e) {
      throw new GivewayException(
          "Option %s names %s, which does not exist. Correct it, or create the folder."
              .formatted(StockKeys.ROOT, root));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (fresh.isEmpty()) {
      return Optional.empty();
    }
    fresh.sort(
        Comparator.comparingLong(FileStatus::getModificationTime)
            .thenComparing(FileStatus::getPath));
    int count = 1;
    long bytes = fresh.get(0).getLen();
    while (count < fresh.size() && fresh.get(count).getLen() <= limit - bytes) {
      bytes += fresh.get(count++).getLen();
    }
    List<FileStatus> chosen = List.copyOf(fresh.subList(0, count));
    return Optional.of(
        new Fetch(
            columns -> reading.items(spark, chosen, columns),
            read.after(fresh, count, lookBack).position(),
            fresh.size() - count,
            Set.of(),
            Set.of()));
  }

  private static void collect(FileSystem fs, Path folder, ReadFiles read, List<FileStatus> fresh)
      throws IOException {
    for (FileStatus entry : fs.listStatus(folder)) {
      if (PASSED_OVER.matcher(entry.getPath().getName()).matches()) {
        continue;
      }
      if (entry.isDirectory()) {
        try {
          collect(fs, entry.getPath(), read, fresh);
        } catch (FileNotFoundException e) {
          LoggerFactory.getLogger(FileInput.class)
              .debug("{} has gone since it was listed", entry.getPath(), e);
        }
      } else if (entry.getLen() > 0 && !read.has(entry)) {
        fresh.add(entry);
      }
    }
  }
}
