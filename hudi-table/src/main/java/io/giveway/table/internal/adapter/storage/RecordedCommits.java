package io.giveway.table.internal.adapter.storage;

import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.metadata.HoodieTableMetadata;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/**
 * Stops a commit that is missing from the metadata table. If Hudi cannot open the metadata table,
 * it only logs the failure and commits. Readers list files from there, and would miss the rows.
 */
final class RecordedCommits {
  private static final Pattern COMMIT =
      Pattern.compile(Timeline.FOLDER + "/(?<time>\\d+)(_\\d+)?\\.(delta|replace)?commit");

  private RecordedCommits() {}

  /** Throws if the file that is about to be created completes such a commit. */
  static void check(HoodieStorage storage, StoragePath file) throws IOException {
    Matcher commit = COMMIT.matcher(file.toString());
    if (!commit.matches() || HoodieTableMetadata.isMetadataTable(commit.group("table"))) {
      return;
    }
    String table = commit.group("table");
    boolean hasFolder = commit.group("folder") != null;
    // During an upgrade, the metadata table's timeline may have the other layout.
    for (boolean inFolder : List.of(hasFolder, !hasFolder)) {
      String begun =
          "%s/.hoodie/metadata/.hoodie/%s%s.deltacommit.inflight"
              .formatted(table, inFolder ? "timeline/" : "", commit.group("time"));
      if (storage.exists(new StoragePath(begun))) {
        return;
      }
    }
    HoodieTableConfig stored = HoodieTableConfig.loadFromHoodieProps(storage, table);
    // An upgrade or a downgrade copies old commits into the other layout.
    boolean isNew =
        hasFolder == stored.getTableVersion().greaterThanOrEquals(HoodieTableVersion.EIGHT);
    if (isNew && stored.isMetadataTableAvailable()) { // guard: recorded-commit
      throw new HoodieException(
          "Instant %s of %s was not committed, because Hudi could not record it in the metadata table. See the log for the cause, then repeat the operation."
              .formatted(commit.group("time"), table));
    }
  }
}
