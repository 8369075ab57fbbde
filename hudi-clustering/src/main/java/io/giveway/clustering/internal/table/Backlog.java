package io.giveway.clustering.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hudi.common.model.HoodieFileGroupId;

/**
 * Since when each partition has had files that are too hot to cluster. It tells starvation; what
 * brings planning back to these partitions is the list in each plan.
 */
public final class Backlog {
  private static final String FILE = "backlog";
  private static final int MOST_PARTITIONS = 2000;

  /**
   * A partition's hot files.
   *
   * @param fileId one of them: the entry ends when a plan has replaced it
   * @param after the table's latest instant when they were first put off
   */
  public record Entry(String partition, int files, String fileId, String after, Instant since) {}

  private final Folder folder;
  private final int patience;

  Backlog(Folder folder, int patience) {
    this.folder = folder;
    this.patience = patience;
  }

  public List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    for (JsonNode entry : folder.read(FILE).path("partitions")) {
      entries.add(
          new Entry(
              entry.path("path").asText(),
              entry.path("files").asInt(),
              entry.path("fileId").asText(),
              entry.path("after").asText(),
              Instant.ofEpochMilli(entry.path("sinceMs").asLong())));
    }
    return entries;
  }

  /** Those that have been put off for too many commits, the oldest first. */
  public List<Entry> starved(Timeline now) {
    return entries().stream()
        .filter(
            entry ->
                now.completedAfter(entry.after()) >= patience || now.mayBeArchived(entry.after()))
        .sorted(Comparator.comparing(Entry::since))
        .toList();
  }

  /** Replaces the entries. A partition that was hot before keeps its age. */
  public void update(Timeline now, Map<String, List<String>> hotFiles) {
    List<Entry> before = entries();
    Map<String, Entry> known = new HashMap<>();
    before.forEach(entry -> known.put(entry.partition(), entry));
    String latest = now.completed().get(now.completed().size() - 1).requestedTime();
    Entry fresh = new Entry("", 0, "", latest, Instant.now());
    List<Entry> after = new ArrayList<>();
    new TreeMap<>(hotFiles)
        .forEach(
            (partition, files) -> {
              Entry age = known.getOrDefault(partition, fresh);
              after.add(
                  new Entry(
                      partition, files.size(), Collections.min(files), age.after(), age.since()));
            });
    save(before, after);
  }

  void remove(Set<HoodieFileGroupId> replaced) {
    List<Entry> before = entries();
    save(
        before,
        before.stream()
            .filter(
                entry ->
                    !replaced.contains(new HoodieFileGroupId(entry.partition(), entry.fileId())))
            .toList());
  }

  private void save(List<Entry> before, List<Entry> after) {
    if (after.equals(before)) {
      return;
    }
    ObjectNode content = Json.versioned();
    ArrayNode partitions = content.putArray("partitions");
    after.stream()
        .limit(MOST_PARTITIONS)
        .forEach(
            entry ->
                partitions
                    .addObject()
                    .put("path", entry.partition())
                    .put("files", entry.files())
                    .put("fileId", entry.fileId())
                    .put("after", entry.after())
                    .put("sinceMs", entry.since().toEpochMilli()));
    folder.write(FILE, content);
  }
}
