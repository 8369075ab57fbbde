package io.giveway.table.internal.timeline;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.ClusteringUtils;

/** A pending clustering plan, in the state that a timeline showed it in. */
public record Plan(HoodieInstant instant, HoodieClusteringPlan content) {
  /** The group metric for the size of its files in bytes. Hudi's own metric is in whole MB. */
  public static final String BYTES = "TOTAL_IO_READ_BYTES";

  /** Returns the size of the files that the plan reads. */
  public long bytes() {
    return content.getInputGroups().stream().mapToLong(Plan::bytes).sum();
  }

  /** Returns the size of a group's files, or zero if the plan does not state it. */
  public static long bytes(HoodieClusteringGroup group) {
    Map<String, Double> metrics = Objects.requireNonNullElse(group.getMetrics(), Map.of());
    return metrics
        .getOrDefault(BYTES, metrics.getOrDefault("TOTAL_IO_READ_MB", 0.0) * (1 << 20))
        .longValue();
  }

  public String id() {
    return instant.requestedTime();
  }

  public boolean isInflight() {
    return instant.isInflight();
  }

  public Set<HoodieFileGroupId> fileGroups() {
    return ClusteringUtils.getFileGroupsFromClusteringPlan(content).collect(Collectors.toSet());
  }

  public List<HoodieSliceInfo> slices() {
    return content.getInputGroups().stream().flatMap(group -> group.getSlices().stream()).toList();
  }

  public Set<String> partitions() {
    return slices().stream()
        .map(HoodieSliceInfo::getPartitionPath)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public Set<HoodieFileGroupId> overlap(Predicate<HoodieFileGroupId> touched) {
    return fileGroups().stream().filter(touched).collect(Collectors.toSet());
  }

  /** Describes file groups in a few words, for messages. */
  public static String describe(Set<HoodieFileGroupId> groups) {
    return describe(
        groups.stream()
            .sorted()
            .map(group -> name(group.getPartitionPath(), group.getFileId()))
            .toList());
  }

  public static String describe(List<String> groups) {
    return switch (groups.size()) {
      case 0 -> "its files";
      case 1 -> "file group " + groups.get(0);
      default -> "file group %s and %d more".formatted(groups.get(0), groups.size() - 1);
    };
  }

  public static String name(String partition, String fileId) {
    return partition.isEmpty() ? fileId : partition + "/" + fileId;
  }
}
