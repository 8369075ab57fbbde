package io.giveway.clustering.internal.state;

import io.giveway.table.internal.timeline.Timeline;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.hudi.common.model.HoodieFileGroupId;

/**
 * The manifest of a group's sorted files. They hold exactly the rows of its sources, each with its
 * source's file id in {@code _hoodie_file_name}. A file is never changed, so every manifest stays
 * valid for as long as its files exist.
 *
 * @param order a digest of the plan strategy and its sort columns
 * @param schema the files' Avro schema, without the meta fields
 * @param history the table's schema with column ids; empty without schema on read
 * @param asOf the latest completion time on the timeline that the sources are from
 * @param bytes the size of the sources when they were sorted
 * @param files the sorted files in order; empty while the group is being sorted
 */
public record PreparedGroup(
    String id,
    String partition,
    String order,
    String schema,
    String history,
    String asOf,
    long bytes,
    List<Source> sources,
    List<File> files) {
  /**
   * A file slice that was read.
   *
   * @param base the name of its base file, or empty
   * @param stamp a digest of its commits; empty if its file names alone determine its rows
   */
  public record Source(
      String fileId, String base, long baseBytes, List<String> logs, String stamp) {}

  /** A sorted file in the folder of the group. */
  public record File(String name, long bytes) implements Serializable {}

  public Set<HoodieFileGroupId> fileGroups() {
    return sources.stream()
        .map(source -> new HoodieFileGroupId(partition, source.fileId()))
        .collect(Collectors.toSet());
  }

  /** Returns a copy of the group with new sources and files, as of the given timeline. */
  public PreparedGroup with(Timeline now, List<Source> read, List<File> written) {
    return new PreparedGroup(
        id, partition, order, schema, history, now.latestCompletion(), bytes, read, written);
  }

  /** Returns the number of changed rows for each commit to the sources since they were read. */
  public LongStream behind(Timeline now) {
    Set<String> ids = sources.stream().map(Source::fileId).collect(Collectors.toSet());
    return now.completed().stream()
        .filter(commit -> commit.getCompletionTime().compareTo(asOf) > 0)
        .mapToLong(
            commit ->
                now
                    .metadata(commit)
                    .getPartitionToWriteStats()
                    .getOrDefault(partition, List.of())
                    .stream()
                    .filter(file -> ids.contains(file.getFileId()))
                    .mapToLong(
                        file ->
                            Math.max(
                                1,
                                file.getNumUpdateWrites()
                                    + file.getNumInserts()
                                    + file.getNumDeletes()))
                    .sum())
        .filter(rows -> rows > 0);
  }
}
