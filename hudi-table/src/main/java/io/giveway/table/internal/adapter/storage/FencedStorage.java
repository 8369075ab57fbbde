package io.giveway.table.internal.adapter.storage;

import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.timeline.Timeline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.common.fs.ConsistencyGuard;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathFilter;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.hudi.storage.hadoop.HoodieHadoopStorage;

/**
 * Hudi's storage, except that on HDFS and S3 the default lock creates each commit file, and that a
 * listing of the timeline has no gaps.
 */
public class FencedStorage extends HoodieHadoopStorage {
  private static final Pattern TIMELINE = Pattern.compile(Timeline.FOLDER);
  private static final Pattern COMMIT =
      Pattern.compile(Timeline.FOLDER + "/\\d+(_\\d+)?\\.(?!inflight)[a-z]+");

  /** Not fenced: a write to the metadata table counts only once the table's own commit exists. */
  private static final Pattern METADATA_WRITE =
      Pattern.compile(".*/\\.hoodie/metadata/.*\\.deltacommit");

  FencedStorage(String table, StorageConfiguration<?> conf) {
    super(table, conf);
  }

  public FencedStorage(
      StoragePath path,
      StorageConfiguration<?> conf,
      boolean retries,
      long maxPauseMs,
      int maxTries,
      long firstPauseMs,
      String retried,
      ConsistencyGuard guard) {
    super(path, conf, retries, maxPauseMs, maxTries, firstPauseMs, retried, guard);
  }

  /** Hudi lists the timeline with this method. */
  @Override
  public List<StoragePathInfo> listDirectEntries(StoragePath folder, StoragePathFilter filter)
      throws IOException {
    return TIMELINE.matcher(folder.toString()).matches()
        ? TimelineListing.withoutGaps(this, () -> super.listDirectEntries(folder, filter))
        : super.listDirectEntries(folder, filter);
  }

  /** On S3, Hudi writes a commit file directly under its final name. */
  @Override
  public OutputStream create(StoragePath path, boolean overwrite) throws IOException {
    RecordedCommits.check(this, path);
    Optional<TableLock.Fence> fence = overwrite ? Optional.empty() : fence(path);
    if (fence.isEmpty()) {
      return super.create(path, overwrite);
    }
    return new ByteArrayOutputStream() {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (!closed) {
          closed = true;
          fence.get().commit(toByteArray());
        }
      }
    };
  }

  /** On HDFS, Hudi writes a commit file under a temporary name and then renames it. */
  @Override
  public boolean rename(StoragePath from, StoragePath to) throws IOException {
    RecordedCommits.check(this, to);
    Optional<TableLock.Fence> fence = fence(to);
    if (fence.isEmpty()) {
      return super.rename(from, to);
    }
    byte[] content;
    try (InputStream in = open(from)) {
      content = in.readAllBytes();
    }
    deleteFile(from);
    fence.get().commit(content);
    return true;
  }

  private Optional<TableLock.Fence> fence(StoragePath path) {
    String text = path.toString();
    if (!COMMIT.matcher(text).matches() || METADATA_WRITE.matcher(text).matches()) {
      return Optional.empty();
    }
    return TableLock.fence(new Path(path.toUri()).makeQualified(getUri(), new Path("/")));
  }
}
