package io.giveway.table.internal.write;

import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.StoragePath;

/**
 * Finds log blocks whose record positions may refer to a different base file than the one that
 * their header names. Readers trust positions over keys, so such a block overwrites other rows.
 *
 * <p>Hudi takes the positions from the index lookup and the name from the task that writes the
 * block. Each builds its own view of the table, and a view reloads its timeline when a pending plan
 * has been removed. The two views can only differ in a base file that was committed during the
 * write.
 */
public final class RecordPositions {
  private RecordPositions() {}

  /** Returns the file groups whose new log blocks name a base file committed during the write. */
  public static Set<HoodieFileGroupId> inDoubt(
      Timeline now, String write, HoodieCommitMetadata commit) {
    List<HoodieWriteStat> logs =
        commit.getWriteStats().stream().filter(HoodieDeltaWriteStat.class::isInstance).toList();
    if (logs.isEmpty() || now.version().lesserThan(HoodieTableVersion.EIGHT)) {
      return Set.of();
    }
    Set<HoodieFileGroupId> doubtful = new HashSet<>();
    for (HoodieInstant rival : now.completed()) {
      if (rival.getCompletionTime().compareTo(write) < 0) {
        continue;
      }
      Set<HoodieFileGroupId> rewritten = Timeline.touched(now.metadata(rival));
      for (HoodieWriteStat log : logs) {
        HoodieFileGroupId group = new HoodieFileGroupId(log.getPartitionPath(), log.getFileId());
        if (rewritten.contains(group) && refersTo(now.metaClient(), log, rival.requestedTime())) {
          doubtful.add(group);
        }
      }
    }
    return doubtful;
  }

  private static boolean refersTo(HoodieTableMetaClient table, HoodieWriteStat log, String base) {
    HoodieLogFile file = new HoodieLogFile(new StoragePath(table.getBasePath(), log.getPath()));
    try (HoodieLogFormat.Reader blocks =
        HoodieLogFormat.newReader(table.getStorage(), file, null)) {
      while (blocks.hasNext()) {
        if (base.equals(blocks.next().getBaseFileInstantTimeOfPositions())) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read " + file, e);
    }
  }
}
