package io.giveway.table.internal.timeline;

import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.util.Folder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.avro.model.HoodieRequestedReplaceMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.TimelineMetadataUtils;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/**
 * Rejected plans whose {@code requested} file has been moved off Hudi's timeline. Hudi's own
 * clustering cannot find them. To Giveway they stay pending, so its jobs report that they gave way.
 */
public final class WithdrawnPlans {
  private static final String SUFFIX = ".requested";

  private final HoodieTableMetaClient metaClient;
  private final HoodieStorage storage;
  private final StoragePath path;
  private final Folder folder;

  WithdrawnPlans(HoodieTableMetaClient metaClient) {
    this.metaClient = metaClient;
    this.storage = metaClient.getStorage();
    this.path = new StoragePath(metaClient.getBasePath(), TableLock.FOLDER + "/withdrawn");
    this.folder = new Folder(storage, path);
  }

  /**
   * Withdraws a requested plan, under the lock. Returns false, with the plan where it was, if a job
   * that takes no lock has started it.
   */
  public boolean add(Plan plan) {
    HoodieInstant requested = plan.instant();
    HoodieInstant inflight =
        metaClient.createNewInstant(HoodieInstant.State.INFLIGHT, requested.getAction(), plan.id());
    try {
      storage.createDirectory(path);
      move(onTimeline(requested), folder.file(name(requested)));
      boolean started = storage.exists(onTimeline(inflight));
      if (started) { // guard: started-meanwhile
        putBack(requested);
      }
      return !started;
    } catch (IOException e) {
      throw new HoodieIOException("Cannot move plan " + plan.id() + " to " + path, e);
    }
  }

  /** Returns a plan to the timeline, because a stock Hudi job has started it after all. */
  void putBack(HoodieInstant requested) {
    StoragePath copy = folder.file(name(requested));
    try {
      if (!storage.exists(onTimeline(requested)) && storage.exists(copy)) {
        storage.rename(copy, onTimeline(requested));
      }
    } catch (IOException e) {
      throw new HoodieIOException("Cannot move " + copy + " back to the timeline", e);
    }
  }

  List<Plan> all() {
    return folder.names().stream()
        .filter(name -> name.endsWith(SUFFIX))
        .flatMap(name -> read(name).stream())
        .toList();
  }

  /** Returns when the plan was requested, or empty if it is not withdrawn. */
  Optional<Instant> requestedAt(HoodieInstant requested) {
    return folder.modified(name(requested));
  }

  public void remove(String plan) {
    folder.names().stream().filter(name -> name.startsWith(plan + ".")).forEach(folder::delete);
  }

  private Optional<Plan> read(String name) {
    int dot = name.indexOf('.');
    String action = name.substring(dot + 1, name.length() - SUFFIX.length());
    try (InputStream in = storage.open(folder.file(name))) {
      return Optional.of(
          new Plan(
              metaClient.createNewInstant(
                  HoodieInstant.State.REQUESTED, action, name.substring(0, dot)),
              TimelineMetadataUtils.deserializeAvroMetadata(
                      in, HoodieRequestedReplaceMetadata.class)
                  .getClusteringPlan()));
    } catch (FileNotFoundException removedSinceTheListing) {
      return Optional.empty();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read " + folder.file(name), e);
    }
  }

  private void move(StoragePath from, StoragePath to) throws IOException {
    // An object store moves by copying, so an interrupted move may have left a copy.
    storage.deleteFile(to);
    if (!storage.rename(from, to)) {
      throw new IOException("the storage did not rename " + from);
    }
  }

  private StoragePath onTimeline(HoodieInstant instant) {
    return new StoragePath(metaClient.getTimelinePath(), name(instant));
  }

  private String name(HoodieInstant instant) {
    return metaClient.getInstantFileNameGenerator().getFileName(instant);
  }
}
