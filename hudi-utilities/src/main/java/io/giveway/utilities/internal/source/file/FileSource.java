package io.giveway.utilities.internal.source.file;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the files under a folder, the oldest first. */
final class FileSource implements SourceReader {
  private static final Logger LOG = LoggerFactory.getLogger(FileSource.class);
  private static final Pattern SKIPPED_NAMES =
      Pattern.compile(
          "(?is)([._]|~\\$).*|.*(~|\\.(tmp|temp|_COPYING_|part|partial|filepart|crdownload|inprogress|swp))");

  private final SparkSession spark;
  private final FormatReader reader;
  private final long limit;
  private final Duration lookBack;
  private final Path root;
  private final Configuration hadoop;
  private final String table;
  private long reportedSkips;

  FileSource(SourceFactory.Context context, FormatReader reader) {
    this.spark = context.spark();
    this.reader = reader;
    this.table = context.table();
    this.limit = context.limit().orElse(Long.MAX_VALUE);
    this.lookBack = context.settings().get(StreamerOptions.LOOK_BACK);
    this.root =
        new Path(
            StreamerOptions.require(
                context.settings(), FileSourceFactory.ROOT.key(), "the folder of the input files"));
    this.hadoop = Sessions.sessionHadoop(spark);
  }

  @Override
  public Optional<SourceBatch> fetch(Position from) {
    FilePosition read = FilePosition.of(from);
    List<FileStatus> files = new ArrayList<>();
    Path folder;
    try {
      FileSystem fs = root.getFileSystem(hadoop);
      folder = fs.makeQualified(root);
      collect(fs, folder, files);
    } catch (FileNotFoundException e) {
      throw new GivewayException(
          "Option %s names %s, which does not exist. Correct it, or create the folder."
              .formatted(FileSourceFactory.ROOT.key(), root));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long passedOver = read.passedOver(folder, files);
    if (passedOver > reportedSkips) {
      LOG.warn(
          "{}: {} files have arrived in {} with a modification time before {}, and are not read, because the folder has too many old files to identify them. Update their modification times, and move old files away.",
          table,
          passedOver,
          root,
          Instant.ofEpochMilli(read.floor()));
    }
    reportedSkips = passedOver;
    List<FileStatus> fresh = new ArrayList<>(read.unread(folder, files));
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
        new SourceBatch(
            reader.read(spark, chosen),
            read.after(folder, files, fresh, count, lookBack).position(),
            count,
            fresh.size() - count));
  }

  private static void collect(FileSystem fs, Path folder, List<FileStatus> files)
      throws IOException {
    for (FileStatus entry : fs.listStatus(folder)) {
      if (SKIPPED_NAMES.matcher(entry.getPath().getName()).matches()) {
        continue;
      }
      if (entry.isDirectory()) {
        try {
          collect(fs, entry.getPath(), files);
        } catch (FileNotFoundException e) {
          LOG.debug("{} was deleted after it was listed", entry.getPath(), e);
        }
      } else if (entry.getLen() > 0) {
        files.add(entry);
      }
    }
  }
}
