package io.giveway.utilities.internal.source.table;

import com.google.common.collect.Lists;
import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.adapter.exceptions.LostHistoryException;
import io.giveway.table.internal.changes.CommitLog;
import io.giveway.table.internal.changes.TableChanges;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.shim.RowCache;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceBatch.Gone;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/** Reads the changes of another Hudi table, including deletes. */
final class HudiSource implements SourceReader {
  private static final String REQUESTED = "resumeFromInstantRequestTime:";
  private static final String COMPLETED = "resumeFromInstantCompletionTime:";

  private final SourceFactory.Context context;
  private final SparkSession spark;
  private final Settings settings;
  private final String path;
  private Optional<RowCache> kept = Optional.empty();

  HudiSource(SourceFactory.Context context) {
    this.context = context;
    this.spark = context.spark();
    this.settings = context.settings();
    this.path =
        Sessions.absolute(
            spark,
            StreamerOptions.require(settings, TableSourceFactory.PATH.key(), "the table to read"));
  }

  @Override
  public Optional<SourceBatch> fetch(Position from) {
    close();
    Optional<String> start = from.checkpoint().map(HudiSource::time);
    boolean whole = start.isEmpty() && !beginsAtLatest();
    GuardedTable table = Sessions.table(spark, path);
    CommitLog log = new CommitLog(table.timeline(), start.orElse(""));
    TableChanges changes = new TableChanges(table, log);
    if (log.commits().isEmpty()) {
      return Optional.empty();
    } else if (whole) {
      return Optional.of(
          batch(
              everything(changes, log),
              log,
              log.latest(),
              log.commits().size(),
              0,
              Optional.empty()));
    }
    boolean requested = isRequestedTime(from);
    Function<HoodieInstant, String> time =
        requested ? HoodieInstant::requestedTime : HoodieInstant::getCompletionTime;
    List<HoodieInstant> unread =
        start.isEmpty()
            ? Lists.reverse(log.commits()).stream().filter(log::isWrite).limit(1).toList()
            : log.commits().stream()
                .filter(commit -> time.apply(commit).compareTo(start.get()) > 0)
                .filter(log::isWrite)
                .toList();
    try {
      if (start.isPresent() && from.detail().equals(detail(start.get()))) {
        log.requireCommit(start.get());
      }
    } catch (LostHistoryException undone) {
      return Optional.of(scan(changes, log, functions.lit(true), start.isPresent(), undone));
    }
    return unread.isEmpty()
        ? Optional.empty()
        : Optional.of(
            next(changes, log, start, unread, start.isEmpty() || requested == log.goesByRequest()));
  }

  /**
   * Reads the next unread commits. If the checkpoint is a requested time and the log is ordered by
   * completion time, or the reverse, the commits are not a range of the log and are all read at
   * once.
   */
  private SourceBatch next(
      TableChanges changes,
      CommitLog log,
      Optional<String> start,
      List<HoodieInstant> unread,
      boolean isRange) {
    int count =
        isRange ? Math.min(unread.size(), settings.get(TableSourceFactory.COMMITS)) : unread.size();
    String until = count == unread.size() ? log.latest() : log.position(unread.get(count - 1));
    int first = log.commits().indexOf(unread.get(0));
    String after =
        first > 0
            ? log.position(log.commits().get(first - 1))
            : start.filter(time -> isRange).orElse("0");
    Column isUnread =
        functions
            .col(HoodieRecord.COMMIT_TIME_METADATA_FIELD)
            .isInCollection(unread.stream().map(HoodieInstant::requestedTime).toList());
    try {
      RowCache rows =
          RowCache.of(
              SparkLine.frame(spark, changes.between(after, until).rdd(), changes.columns()));
      kept = Optional.of(rows);
      rows.count();
      Column written =
          functions.col(TableChanges.TYPE).isin(TableChanges.INSERT, TableChanges.AFTER);
      Column removed =
          updatesKeepKeys(log)
              ? functions.col(TableChanges.TYPE).equalTo(TableChanges.DELETE)
              : functions.not(written);
      Dataset<Row> upserts = rows.frame().where(isRange ? written : written.and(isUnread));
      Optional<Gone> gone = gone(rows.frame().where(removed), false);
      return batch(upserts, log, until, count, unread.size() - count, gone);
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      Optional<LostHistoryException> cleaned = Failures.find(e, LostHistoryException.class);
      if (cleaned.isEmpty()) {
        throw e;
      }
      return scan(changes, log, isUnread, start.isPresent(), cleaned.get());
    }
  }

  @Override
  public Optional<List<String>> key(Position from) {
    return Optional.of(new TableProperties(path, Sessions.hadoop(spark)).requireKeyFields());
  }

  @Override
  public Optional<Dataset<Row>> snapshot(StructType comparedWith) {
    return Optional.of(
        TableSourceFactory.data(spark.read().format("hudi").load(path), "", context).rows());
  }

  @Override
  public void close() {
    kept.ifPresent(RowCache::close);
    kept = Optional.empty();
  }

  /** Returns whether a source update cannot change a row's key or partition in the target. */
  private boolean updatesKeepKeys(CommitLog log) {
    HoodieTableConfig source = log.timeline().metaClient().getTableConfig();
    List<String> fixed = List.of(source.getRecordKeyFields().orElse(new String[0]));
    return !context.transformed()
        && Stream.of(
                "hoodie.datasource.write.recordkey.field",
                HoodieTableConfig.RECORDKEY_FIELDS.key(),
                "hoodie.datasource.write.partitionpath.field",
                HoodieTableConfig.PARTITION_FIELDS.key())
            .flatMap(option -> settings.text(option).stream())
            .allMatch(fields -> fixed.containsAll(Settings.split(fields)))
        && settings
            .under(
                "hoodie.datasource.write.keygenerator.class",
                HoodieTableConfig.KEY_GENERATOR_CLASS_NAME.key())
            .values()
            .stream()
            .allMatch(name -> name.startsWith("org.apache.hudi."));
  }

  /**
   * Falls back to a scan of the whole source table. The batch has the rows that are new, and lists
   * all current rows so that the deleted keys can be found.
   */
  private SourceBatch scan(
      TableChanges changes,
      CommitLog log,
      Column isNew,
      boolean findsDeletes,
      LostHistoryException why) {
    LoggerFactory.getLogger(HudiSource.class)
        .warn("{} catches up by a scan of {}, since {}", context.table(), path, why.reason());
    Dataset<Row> all = everything(changes, log);
    Optional<Gone> gone = gone(all, true).filter(rows -> findsDeletes);
    return batch(all.where(isNew), log, log.latest(), 0, 0, gone);
  }

  private Dataset<Row> everything(TableChanges changes, CommitLog log) {
    return SparkLine.frame(spark, changes.between("", log.latest()).rdd(), changes.columns());
  }

  private SourceBatch batch(
      Dataset<Row> rows, CommitLog log, String until, long size, long lag, Optional<Gone> gone) {
    Position next = new Position(Optional.of(until), detail(until), log.goesByRequest());
    return new SourceBatch(data(rows), next, size, lag, Set.of(), Set.of(), gone);
  }

  private Optional<Gone> gone(Dataset<Row> rows, boolean allOthers) {
    return settings.get(StreamerOptions.DELETES)
            && settings.is("hoodie.datasource.write.operation", "upsert")
        ? Optional.of(new Gone(data(rows), allOthers))
        : Optional.empty();
  }

  private SourceData data(Dataset<Row> changes) {
    return TableSourceFactory.data(changes.drop(TableChanges.TYPE), "a row of " + path, context);
  }

  /** Returns the detail that marks a checkpoint as a commit's position, not an arbitrary time. */
  static String detail(String position) {
    return Json.versioned().put("commit", position).toString();
  }

  private static boolean isRequestedTime(Position from) {
    return from.checkpoint()
        .filter(
            given ->
                !given.startsWith(COMPLETED) && (from.version1() || given.startsWith(REQUESTED)))
        .isPresent();
  }

  private boolean beginsAtLatest() {
    return settings.get(TableSourceFactory.LATEST)
        || settings.find(TableSourceFactory.MISSING).filter("READ_LATEST"::equals).isPresent();
  }

  private static String time(String checkpoint) {
    String time =
        StringUtils.removeStart(StringUtils.removeStart(checkpoint, REQUESTED), COMPLETED);
    if (!time.matches("\\d{1,17}")) {
      throw new GivewayException(
          "The checkpoint '%.60s' is not an instant time. Give one with --checkpoint."
              .formatted(checkpoint));
    }
    return time;
  }
}
