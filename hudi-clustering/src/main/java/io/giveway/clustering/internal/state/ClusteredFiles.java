package io.giveway.clustering.internal.state;

import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieClusteringStrategy;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieWriteStat;

/**
 * Records the file groups that clustering wrote, by partition, because the timeline loses that when
 * it is archived. Safety does not depend on it: a file that is missing here is sorted again.
 */
public record ClusteredFiles(Folder folder) {
  private static final int MAX_FILES = 2000;

  private record File(String fileId, long bytes, String order) {}

  private record Stored(String partition, List<File> files) {}

  /** Returns the original size, by file id, of the partition's files clustered in this order. */
  public Map<String, Long> sizes(String partition, HoodieClusteringStrategy order) {
    String wanted = name(order);
    return read(partition)
        .filter(file -> file.order().equals(wanted))
        .collect(Collectors.toMap(File::fileId, File::bytes, (first, last) -> last));
  }

  public void record(HoodieCommitMetadata commit, HoodieClusteringStrategy order) {
    Set<String> gone =
        Timeline.touched(commit).stream()
            .map(HoodieFileGroupId::getFileId)
            .collect(Collectors.toSet());
    for (String partition : commit.getPartitionToWriteStats().keySet()) {
      List<File> files = new ArrayList<>();
      for (HoodieWriteStat stat : commit.getWriteStats(partition)) {
        files.add(new File(stat.getFileId(), stat.getFileSizeInBytes(), name(order)));
      }
      read(partition)
          .filter(file -> !gone.contains(file.fileId()))
          .limit(Math.max(0, MAX_FILES - files.size()))
          .forEach(files::add);
      folder.write(Folder.nameFor(partition), Json.versioned(new Stored(partition, files)));
    }
  }

  private Stream<File> read(String partition) {
    return Json.read(folder.read(Folder.nameFor(partition)), Stored.class).files().stream();
  }

  /** Returns a short digest of the plan strategy and its parameters, such as the sort columns. */
  public static String name(HoodieClusteringStrategy order) {
    return Folder.nameFor(
        order.getStrategyClassName()
            + new TreeMap<>(Objects.requireNonNullElse(order.getStrategyParams(), Map.of())));
  }
}
