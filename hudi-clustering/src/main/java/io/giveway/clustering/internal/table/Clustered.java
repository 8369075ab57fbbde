package io.giveway.clustering.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieClusteringStrategy;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;

/**
 * The file groups that clustering made, by partition. The timeline forgets this when it is
 * archived. No safety rests on it: a file that is missing here is sorted once more.
 */
public final class Clustered {
  private static final int MOST_FILES = 2000;

  private final Folder folder;

  Clustered(Folder folder) {
    this.folder = folder;
  }

  /** The size with which each file of the partition was written, if it was in this order. */
  public Map<String, Long> sizes(String partition, HoodieClusteringStrategy order) {
    Map<String, Long> sizes = new HashMap<>();
    for (JsonNode file : folder.read(Folder.nameFor(partition)).path("files")) {
      if (file.path("order").asText().equals(name(order))) {
        sizes.put(file.path("fileId").asText(), file.path("bytes").asLong());
      }
    }
    return sizes;
  }

  void record(HoodieCommitMetadata commit, HoodieClusteringStrategy order) {
    Set<String> gone =
        Timeline.touched(commit).stream()
            .map(HoodieFileGroupId::getFileId)
            .collect(Collectors.toSet());
    commit
        .getPartitionToWriteStats()
        .forEach(
            (partition, stats) -> {
              ObjectNode content = Json.versioned().put("partition", partition);
              ArrayNode files = content.putArray("files");
              stats.forEach(
                  stat ->
                      files
                          .addObject()
                          .put("fileId", stat.getFileId())
                          .put("bytes", stat.getFileSizeInBytes())
                          .put("order", name(order)));
              for (JsonNode file : folder.read(Folder.nameFor(partition)).path("files")) {
                if (!gone.contains(file.path("fileId").asText()) && files.size() < MOST_FILES) {
                  files.add(file);
                }
              }
              folder.write(Folder.nameFor(partition), content);
            });
  }

  private static String name(HoodieClusteringStrategy order) {
    return Folder.nameFor(
        order.getStrategyClassName()
            + new TreeMap<>(Objects.requireNonNullElse(order.getStrategyParams(), Map.of())));
  }
}
