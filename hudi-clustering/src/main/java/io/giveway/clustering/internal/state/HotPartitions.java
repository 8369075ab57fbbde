package io.giveway.clustering.internal.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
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
 * Records since when each partition has had files that are too hot to cluster. It is used only to
 * detect starvation: planning revisits these partitions because each plan lists them.
 */
public record HotPartitions(Folder folder, int starvedAfter) {
  private static final String FILE = "backlog";
  private static final int MAX_PARTITIONS = 2000;

  /**
   * A partition's hot files.
   *
   * @param fileId one of the hot files; the entry is removed when a plan replaces it
   * @param after the table's latest instant when the files were first skipped
   */
  public record Entry(
      @JsonProperty("path") String partition,
      int files,
      String fileId,
      String after,
      long sinceMs) {
    public Instant since() {
      return Instant.ofEpochMilli(sinceMs);
    }
  }

  private record Stored(List<Entry> partitions) {}

  public List<Entry> entries() {
    return Json.read(folder.read(FILE), Stored.class).partitions();
  }

  /** Returns the partitions whose files have been hot for too many commits, oldest first. */
  public List<Entry> starved(Timeline now) {
    return entries().stream()
        .filter(
            entry ->
                now.completedAfter(entry.after()) >= starvedAfter
                    || now.mayBeArchived(entry.after()))
        .sorted(Comparator.comparing(Entry::since))
        .toList();
  }

  /** Replaces the entries. A partition that was hot before keeps its age. */
  public void update(Timeline now, Map<String, List<String>> hotFiles) {
    List<Entry> before = entries();
    Map<String, Entry> known = new HashMap<>();
    before.forEach(entry -> known.put(entry.partition(), entry));
    String latest = now.completed().get(now.completed().size() - 1).requestedTime();
    Entry fresh = new Entry("", 0, "", latest, System.currentTimeMillis());
    List<Entry> after = new ArrayList<>();
    new TreeMap<>(hotFiles)
        .forEach(
            (partition, files) -> {
              Entry age = known.getOrDefault(partition, fresh);
              after.add(
                  new Entry(
                      partition, files.size(), Collections.min(files), age.after(), age.sinceMs()));
            });
    save(before, after);
  }

  public void remove(Set<HoodieFileGroupId> replaced) {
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
    if (!after.equals(before)) {
      folder.write(FILE, Json.versioned(new Stored(after.stream().limit(MAX_PARTITIONS).toList())));
    }
  }
}
