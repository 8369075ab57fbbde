package io.giveway.table.internal.adapter.storage;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.MapMaker;
import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.runtime.Threshold;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;

/**
 * Keeps the archiver from leaving gaps in a listing of the timeline. Hudi assumes that a listing is
 * atomic, but Hadoop looks up local files one by one, and other stores list page by page. A listing
 * can then show an archived commit and miss a later one, whose files Hudi takes for uncommitted.
 *
 * <p>The archiver deletes the oldest commits first. So a listing has no gap if its files still
 * exist after it has ended.
 */
public final class TimelineListing {
  private static final int FILES_PER_INSTANT = 3;

  private TimelineListing() {}

  /** Repeats the listing until no file has been deleted during it. */
  static List<StoragePathInfo> withoutGaps(
      HoodieStorage storage, IOSupplier<List<StoragePathInfo>> listing) throws IOException {
    List<StoragePathInfo> files = listing.get();
    if (!isAtomic(storage, files.size()) && !areOnDisk(storage, files)) { // guard: listing-gap
      List<StoragePathInfo> next = listing.get();
      while (!names(next).containsAll(names(files))) {
        files = next;
        next = listing.get();
      }
    }
    return files;
  }

  /**
   * Adds the archived commits that are missing from a timeline that Hudi's own storage listed. All
   * queries of a DataFrame share one listing, and only the first checks it.
   */
  public static void fillGaps(HoodieTableMetaClient table) {
    Map<HoodieTimeline, Boolean> checked =
        Registry.shared(TimelineListing.class, () -> new MapMaker().weakKeys().makeMap());
    HoodieTimeline listed = table.getActiveTimeline();
    if (!checked.containsKey(listed)) {
      fillGaps(table, listed);
      checked.put(listed, true);
    }
  }

  private static void fillGaps(HoodieTableMetaClient table, HoodieTimeline listed) {
    HoodieInstant oldest = listed.getWriteTimeline().firstInstant().orElse(null);
    if (oldest == null
        || isAtomic(table.getStorage(), FILES_PER_INSTANT * listed.countInstants())
        || exists(table, oldest)) {
      return;
    }
    HoodieTimeline commits = listed.getCommitsTimeline().filterCompletedInstants();
    String latest = commits.getLatestCompletionTime().orElse("");
    // Not from Hudi's cache of the archive, which may be older than the listing.
    List<HoodieInstant> missing =
        table
            .getArchivedTimeline(oldest.requestedTime(), false)
            .getCommitsTimeline()
            .filterCompletedInstants()
            .filter(commit -> !commits.containsInstant(commit.requestedTime()))
            .filter(commit -> completion(commit).compareTo(latest) < 0)
            .getInstants();
    if (!missing.isEmpty()) { // guard: query-gap
      Set<String> times = missing.stream().map(HoodieInstant::requestedTime).collect(toSet());
      List<HoodieInstant> all = new ArrayList<>(listed.getInstants());
      all.removeIf(instant -> times.contains(instant.requestedTime()));
      all.addAll(missing);
      all.sort(Comparator.comparing(HoodieInstant::requestedTime));
      listed.setInstants(all);
    }
  }

  /** The archive of a Hudi before 0.14 has no completion times. */
  private static String completion(HoodieInstant commit) {
    return Objects.requireNonNullElse(commit.getCompletionTime(), commit.requestedTime());
  }

  private static boolean isAtomic(HoodieStorage storage, int files) {
    return files == 0 || (!isLocal(storage) && !Threshold.ONE_PAGE_FILES.isPassedBy(files));
  }

  /** Reads only the folder's names, which is much quicker than Hadoop's listing. */
  private static boolean areOnDisk(HoodieStorage storage, List<StoragePathInfo> files) {
    String[] present =
        isLocal(storage)
            ? new File(files.get(0).getPath().getParent().toUri().getPath()).list()
            : null;
    return present != null && new HashSet<>(List.of(present)).containsAll(names(files));
  }

  private static boolean exists(HoodieTableMetaClient table, HoodieInstant instant) {
    String name = table.getInstantFileNameGenerator().getFileName(instant);
    return Uncheck.get(
        () -> table.getStorage().exists(new StoragePath(table.getTimelinePath(), name)));
  }

  private static boolean isLocal(HoodieStorage storage) {
    return storage.getScheme().equals("file");
  }

  private static Set<String> names(List<StoragePathInfo> files) {
    return files.stream().map(file -> file.getPath().getName()).collect(toSet());
  }
}
