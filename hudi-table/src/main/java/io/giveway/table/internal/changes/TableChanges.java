package io.giveway.table.internal.changes;

import com.google.common.collect.Sets;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.table.InstantSchema;
import io.giveway.table.internal.table.Mergers;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import scala.Tuple5;

/**
 * The net changes of a table's rows between two positions of its {@link CommitLog}. It compares the
 * file groups that the writes have touched, in tasks. Clustering and compaction change no row, so
 * they only cut the writes into runs, and their files are not read.
 */
public final class TableChanges {
  /** The column that holds one of the four change types below. */
  public static final String TYPE = "_change_type";

  public static final String INSERT = "insert";
  public static final String BEFORE = "update_preimage";
  public static final String AFTER = "update_postimage";
  public static final String DELETE = "delete";

  private static final long BYTES_PER_TASK = 128 << 20;

  private final HudiTable table;
  private final CommitLog log;

  /** Empty before the first write with rows. */
  private final Optional<InstantSchema> schema;

  public TableChanges(HudiTable table, CommitLog log) {
    this.table = table;
    this.log = log;
    this.schema =
        log.commits().isEmpty() || table.config().getSchema() == null
            ? Optional.empty()
            : Optional.of(InstantSchema.newest(log.timeline()));
  }

  /** Returns the commit time, key, partition path, current table columns and {@link #TYPE}. */
  public StructType columns() {
    return ChangedRows.columns(
        schema
            .map(SliceReader::withMetaFields)
            .map(HoodieSchemaConversionUtils::convertHoodieSchemaToStructType)
            .orElse(new StructType()));
  }

  /**
   * Returns one change for each key that differs, or two for an update. From the empty position,
   * each row is an insert.
   *
   * @throws LostHistoryException if the cleaner has deleted a file that is needed
   */
  public JavaRDD<InternalRow> between(String after, String until) {
    JavaSparkContext spark = HoodieSparkEngineContext.getSparkContext(table.context());
    List<SlicePair> pairs =
        schema.isEmpty() ? List.of() : after.isEmpty() ? everything(until) : touched(after, until);
    if (pairs.isEmpty()) {
      return spark.emptyRDD();
    }
    long bytes = pairs.stream().mapToLong(SlicePair::bytes).sum();
    int tasks = (int) Math.max(spark.defaultParallelism(), bytes / BYTES_PER_TASK);
    SliceReader reader =
        new SliceReader(table, log.timeline(), schema.orElseThrow(), lastRequested());
    ChangedRows rows =
        new ChangedRows(
            reader,
            schema.get().internal().isPresent()
                ? null
                : new ChosenRows(table, reader.schema(), reader.columns()),
            log,
            !Mergers.areCustom(log.timeline().metaClient().getTableConfig()),
            after);
    // Kryo cannot serialize a record.
    JavaRDD<SlicePair> work =
        spark
            .parallelize(
                pairs.stream()
                    .map(
                        pair ->
                            new Tuple5<>(
                                pair.run(),
                                pair.before(),
                                pair.beforeUpTo(),
                                pair.after(),
                                pair.afterUpTo()))
                    .collect(Collectors.toList()),
                Math.min(tasks, pairs.size()))
            .map(pair -> new SlicePair(pair._1(), pair._2(), pair._3(), pair._4(), pair._5()));
    return pairs.stream().allMatch(pair -> pair.before() == null)
        ? rows.inserts(work)
        : rows.net(work, tasks);
  }

  private String lastRequested() {
    return log.commits().stream()
        .map(HoodieInstant::requestedTime)
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  /** Returns the last commit to read. From version 8 on, the slice's log files alone decide. */
  private String upTo(String position) {
    return log.goesByRequest() ? position : lastRequested();
  }

  private List<SlicePair> everything(String until) {
    PastSlices slices = new PastSlices(table, log, table.partitions(log.timeline()), "");
    Set<HoodieFileGroupId> groups = new HashSet<>(slices.groups());
    List<HoodieInstant> later = log.between(until, log.latest());
    later.forEach(commit -> groups.addAll(Timeline.replaced(log.metadata(commit))));
    groups.removeAll(created(later));
    log.between("", until).stream()
        .filter(Timeline::replaces)
        .forEach(commit -> groups.removeAll(Timeline.replaced(log.metadata(commit))));
    return slices.at(until, groups).values().stream()
        .map(slice -> new SlicePair(0, null, "", slice, upTo(until)))
        .toList();
  }

  private List<SlicePair> touched(String after, String until) {
    List<HoodieInstant> commits = log.between(after, until);
    Set<String> partitions = new HashSet<>();
    commits.stream()
        .filter(log::isWrite)
        .flatMap(write -> Timeline.touched(log.metadata(write)).stream())
        .forEach(group -> partitions.add(group.getPartitionPath()));
    if (partitions.isEmpty()) {
      return List.of();
    }
    PastSlices slices = new PastSlices(table, log, partitions, after);
    List<SlicePair> pairs = new ArrayList<>();
    int first = 0;
    for (int i = 0; i <= commits.size(); i++) {
      if (i == commits.size() || !log.isWrite(commits.get(i))) {
        if (first < i) {
          pairs.addAll(
              ofRun(
                  first,
                  first == 0 ? after : log.position(commits.get(first - 1)),
                  commits.subList(first, i),
                  slices));
        }
        first = i + 1;
      }
    }
    return pairs;
  }

  private List<SlicePair> ofRun(
      int run, String start, List<HoodieInstant> writes, PastSlices slices) {
    String end = log.position(writes.get(writes.size() - 1));
    Set<HoodieFileGroupId> touched = new HashSet<>();
    Set<HoodieFileGroupId> replaced = new HashSet<>();
    for (HoodieInstant write : writes) {
      touched.addAll(Timeline.touched(log.metadata(write)));
      replaced.addAll(Timeline.replaced(log.metadata(write)));
    }
    Map<HoodieFileGroupId, FileSlice> before =
        slices.at(start, Sets.difference(touched, created(writes)));
    Map<HoodieFileGroupId, FileSlice> after = slices.at(end, Sets.difference(touched, replaced));
    return Sets.union(before.keySet(), after.keySet()).stream()
        .map(
            group ->
                new SlicePair(run, before.get(group), upTo(start), after.get(group), upTo(end)))
        .toList();
  }

  /** Returns the file groups that these commits created with a base file. */
  private Set<HoodieFileGroupId> created(List<HoodieInstant> commits) {
    Set<HoodieFileGroupId> groups = new HashSet<>();
    for (HoodieInstant commit : commits) {
      if (log.isWrite(commit) || Timeline.replaces(commit)) {
        groups.addAll(Timeline.written(log.metadata(commit), TableChanges::isFirstBaseFile));
      }
    }
    return groups;
  }

  private static boolean isFirstBaseFile(HoodieWriteStat stat) {
    return stat.getPath() != null
        && !FSUtils.isLogFile(new StoragePath(stat.getPath()))
        && Timeline.createsGroup(stat);
  }
}
