package io.giveway.clustering.internal.planning;

import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.timeline.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.common.model.HoodieFileGroupId;

/**
 * Chooses among the groups that the plan strategy has drafted: it leaves out what is hot or already
 * clustered, and puts the most valuable first.
 */
final class GroupSelector {
  /** A clustered file that has grown by more than this has enough unsorted rows to sort again. */
  private static final double MAX_GROWTH = 1.25;

  /**
   * While writes continue, a large clustered file is rewritten only once its group's smaller files
   * add up to this share of its size.
   */
  private static final double MIN_GAIN = 0.25;

  /**
   * A file group of the draft.
   *
   * @param clusteredBytes its size when clustering wrote it in the draft's sort order, or else 0
   */
  record File(HoodieSliceInfo slice, long bytes, long clusteredBytes) {
    HoodieFileGroupId id() {
      return new HoodieFileGroupId(slice.getPartitionPath(), slice.getFileId());
    }

    boolean isClustered() {
      return clusteredBytes > 0 && bytes <= MAX_GROWTH * clusteredBytes;
    }
  }

  record Group(HoodieClusteringGroup drafted, List<File> files) {
    long bytes() {
      return files.stream().mapToLong(File::bytes).sum();
    }

    /** Scales the number of output files, so that they have the size the plan strategy meant. */
    int outputs(Group whole) {
      return (int)
          Math.max(
              1,
              Math.ceil(
                  (double) drafted.getNumOutputFileGroups()
                      * bytes()
                      / Math.max(1, whole.bytes())));
    }

    Group only(Predicate<File> kept) {
      return new Group(drafted, files.stream().filter(kept).toList());
    }
  }

  private record Choice(HoodieClusteringGroup group, double value) {}

  private final PlanningBudget budget;
  private final double maxRisk;
  private final Set<String> starved;
  private final List<Choice> inWindow = new ArrayList<>();
  private final List<Choice> cold = new ArrayList<>();
  private final Map<String, List<String>> hot = new HashMap<>();
  private final Set<String> unfinished = new TreeSet<>();
  private Duration booked = Duration.ZERO;
  private long files;

  GroupSelector(List<Group> drafted, PlanningBudget budget, double maxRisk, Set<String> starved) {
    this.budget = budget;
    this.maxRisk = maxRisk;
    this.starved = starved;
    drafted.stream()
        .filter(group -> !isDone(group))
        .sorted(Comparator.comparingDouble((Group group) -> value(group, group)).reversed())
        .forEachOrdered(this::consider);
    cold.sort(Comparator.comparingDouble(Choice::value).reversed());
  }

  /** The groups to cluster, in order. Those that must end before the next write come first. */
  List<HoodieClusteringGroup> groups() {
    return Stream.concat(inWindow.stream(), cold.stream()).map(Choice::group).toList();
  }

  /** Returns the groups that must be rewritten within the gap between writes or the turn. */
  List<HoodieClusteringGroup> urgent() {
    return inWindow.stream().map(Choice::group).toList();
  }

  /** The ids of the hot files, by partition. */
  Map<String, List<String>> hot() {
    return hot;
  }

  /** The partitions with work left, chosen or not. */
  Set<String> unfinished() {
    return unfinished;
  }

  /** How many files are waiting for clustering, chosen or not. */
  long files() {
    return files;
  }

  /** Whether a rewrite would only copy files that are already clustered in this sort order. */
  private static boolean isDone(Group group) {
    return group.files().stream().allMatch(File::isClustered)
        && group.files().size() == group.drafted().getNumOutputFileGroups();
  }

  private void consider(Group whole) {
    files += whole.files().size();
    whole.files().forEach(file -> unfinished.add(file.slice().getPartitionPath()));
    Group wanted = budget.heat().isNone() ? whole : withGain(whole);
    Duration takes = budget.pace().of(wanted.bytes());
    Group cool = wanted.only(file -> budget.heat().risk(file.id(), takes) <= maxRisk);
    if (cool.files().size() < wanted.files().size() && gains(wanted, whole)) {
      wanted
          .only(file -> budget.heat().risk(file.id(), takes) > maxRisk)
          .files()
          .forEach(
              file ->
                  hot.computeIfAbsent(file.slice().getPartitionPath(), path -> new ArrayList<>())
                      .add(file.slice().getFileId()));
      Group fitting = fitting(wanted);
      if (fitting.files().size() > cool.files().size() && gains(fitting, whole)) {
        booked = booked.plus(budget.pace().of(fitting.bytes()));
        inWindow.add(choose(fitting, whole, 1));
        return;
      }
      cool = withGain(cool);
    }
    if (gains(cool, whole)) {
      double survival =
          cool.files().stream()
              .mapToDouble(file -> 1 - budget.heat().risk(file.id(), takes))
              .reduce(1, (a, b) -> a * b);
      cold.add(choose(cool, whole, survival));
    }
  }

  /** Omits large clustered files that would be copied only to merge a few small files into them. */
  private static Group withGain(Group group) {
    List<File> bySize = new ArrayList<>(group.files());
    bySize.sort(Comparator.comparingLong(File::bytes).reversed());
    Set<HoodieFileGroupId> spared = new HashSet<>();
    long smaller = group.bytes();
    for (File file : bySize) {
      smaller -= file.bytes();
      if (!file.isClustered()
          || !Threshold.CHEAP_FILE_BYTES.isPassedBy(file.bytes())
          || smaller >= MIN_GAIN * file.bytes()) {
        break;
      }
      spared.add(file.id());
    }
    return group.only(file -> !spared.contains(file.id()));
  }

  /** The group's smallest files, as many as can be rewritten before the next write. */
  private Group fitting(Group group) {
    boolean mayPause =
        group.files().stream().anyMatch(file -> starved.contains(file.slice().getPartitionPath()));
    Duration left = budget.gap().plus(mayPause ? budget.turn() : Duration.ZERO).minus(booked);
    Set<HoodieFileGroupId> kept = new HashSet<>();
    long bytes = 0;
    for (File file :
        group.files().stream().sorted(Comparator.comparingLong(File::bytes)).toList()) {
      bytes += file.bytes();
      if (budget.pace().of(bytes).compareTo(left) > 0) {
        break;
      }
      kept.add(file.id());
    }
    return group.only(file -> kept.contains(file.id()));
  }

  /** A part of a group is worth a plan only if it leaves fewer files. */
  private static boolean gains(Group part, Group whole) {
    return part.files().size() == whole.files().size() || part.files().size() > part.outputs(whole);
  }

  /** Returns the benefit per unit of work: the files saved, plus one for the sort, over time. */
  private double value(Group part, Group whole) {
    return (Math.max(0, part.files().size() - part.outputs(whole)) + 1.0)
        / budget.pace().of(part.bytes()).toMillis();
  }

  private Choice choose(Group part, Group whole, double survival) {
    Map<String, Double> metrics =
        new HashMap<>(Objects.requireNonNullElse(whole.drafted().getMetrics(), Map.of()));
    metrics.replaceAll((name, amount) -> amount * part.bytes() / Math.max(1, whole.bytes()));
    metrics.put(Plan.BYTES, (double) part.bytes());
    return new Choice(
        HoodieClusteringGroup.newBuilder(whole.drafted())
            .setSlices(part.files().stream().map(File::slice).toList())
            .setNumOutputFileGroups(part.outputs(whole))
            .setMetrics(metrics)
            .build(),
        survival * value(part, whole));
  }
}
