package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.rewrite.GroupSorter;
import io.giveway.clustering.internal.rewrite.Rewrite;
import io.giveway.clustering.internal.rewrite.RewrittenFiles;
import io.giveway.clustering.internal.rewrite.SparkRewrite;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.adapter.HudiClustering;
import io.giveway.table.internal.adapter.NewBaseFile;
import io.giveway.table.internal.shim.OnDriver;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieWriteStat;

/** Writes a catch-up plan's files, by applying the last changes to the prepared files. */
public final class CatchUpRewrite implements Rewrite {
  private final TableState state;
  private final String plan;
  private final List<GroupChanges> groups;
  private volatile boolean cancelled;

  /** Creates the rewrite. Both the changes and the plan's slices must come from {@code state}. */
  public CatchUpRewrite(TableState state, String plan, List<GroupChanges> groups) {
    this.state = state;
    this.plan = plan;
    this.groups = groups;
  }

  @Override
  public RewrittenFiles write() {
    SparkRewrite.checkIndex(state.hudi);
    Map<String, List<String>> replaced = new HashMap<>();
    groups.stream()
        .flatMap(changes -> changes.group().fileGroups().stream())
        .forEach(
            id ->
                replaced
                    .computeIfAbsent(id.getPartitionPath(), partition -> new ArrayList<>())
                    .add(id.getFileId()));
    RewrittenFiles files =
        new RewrittenFiles(
            OnDriver.map(groups, this::finish).stream().flatMap(List::stream).toList(),
            replaced,
            now -> false);
    new HudiClustering(state.table.hudi(state.now), plan).validate(files.written(), replaced);
    return files;
  }

  @Override
  public Optional<PlanOutcome> objection(Timeline now) {
    return objection(plan, state.now, now);
  }

  /**
   * Objects if any commit has completed since {@code read}. A reader that goes by completion times
   * must find no commit between the plan's request and its completion.
   */
  public static Optional<PlanOutcome> objection(String plan, Timeline read, Timeline now) {
    return now.completedSince(read).stream()
        .findFirst()
        .map(
            commit ->
                PlanOutcome.gaveWay(plan, commit.requestedTime(), "completed during its turn"));
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  @Override
  public boolean stop() {
    return true; // The threads of write() end before it returns or throws.
  }

  @Override
  public void close() {}

  private List<HoodieWriteStat> finish(GroupChanges changes) throws IOException {
    String prefix = FSUtils.createNewFileIdPfx();
    List<NewBaseFile> files = new ArrayList<>();
    List<GroupSorter.Sorted> written =
        changes.finish(
            () -> {
              if (cancelled) {
                throw new CancellationException("Plan " + plan + " is being rolled back");
              }
              NewBaseFile file =
                  NewBaseFile.mark(
                      state.hudi,
                      plan,
                      changes.group().partition(),
                      FSUtils.createNewFileId(prefix, files.size()));
              files.add(file);
              return file.path();
            });
    return IntStream.range(0, files.size())
        .mapToObj(i -> files.get(i).stat(written.get(i).rows(), written.get(i).bytes()))
        .toList();
  }
}
