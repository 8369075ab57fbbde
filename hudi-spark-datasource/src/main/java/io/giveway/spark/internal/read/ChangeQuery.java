package io.giveway.spark.internal.read;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.changes.CommitLog;
import io.giveway.table.internal.changes.TableChanges;
import io.giveway.table.internal.config.Settings;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * What a reader of {@code giveway-changes} has asked for.
 *
 * @param begin the position after which to read, or an empty string for the whole table
 * @param columns the columns of {@link TableChanges}, and {@link #POSITION}
 */
record ChangeQuery(
    SparkSession spark, String path, String begin, Optional<String> end, StructType columns) {
  /** The column that holds the position up to which the changes reach. */
  static final String POSITION = "_change_position";

  private static final String BEGIN = "hoodie.datasource.read.begin.instanttime";
  private static final String END = "hoodie.datasource.read.end.instanttime";

  static ChangeQuery of(SparkSession spark, Map<String, String> given) {
    Map<String, String> options = new HashMap<>();
    given.forEach((key, value) -> options.put(key.toLowerCase(Locale.ROOT), value));
    Settings settings = Settings.of(options);
    String path =
        settings.require(
            "path",
            "giveway-changes needs a table. Give its folder to load(), or in the option path.");
    GuardedTable table = Sessions.table(spark, path);
    StructType columns = columnsOf(new TableChanges(table, new CommitLog(table.timeline(), "")));
    if (table.config().getSchema() == null) {
      throw new GivewayException(
          "The table in %s has no columns yet. Read its changes after its first write."
              .formatted(path));
    }
    for (String added : List.of(TableChanges.TYPE, POSITION)) {
      if (Collections.frequency(List.of(columns.fieldNames()), added) > 1) {
        throw new GivewayException(
            "The table in %s has a column %s, which giveway-changes adds. Drop that column before you write changes to a table."
                .formatted(path, added));
      }
    }
    return new ChangeQuery(
        spark,
        path,
        settings
            .text(BEGIN)
            .filter(time -> !time.equalsIgnoreCase("earliest"))
            .map(time -> position(BEGIN, time))
            .orElse(""),
        settings.text(END).map(time -> position(END, time)),
        columns);
  }

  /** Returns a relation whose end is fixed, so that every action on it sees the same changes. */
  BaseRelation batch() {
    String until = latest(end);
    return new Relation(this, begin, until.compareTo(begin) < 0 ? begin : until, false);
  }

  /** Returns the position of the latest commit, or the bound if that is earlier. */
  String latest(Optional<String> bound) {
    CommitLog log = new CommitLog(Sessions.table(spark, path).timeline(), bound.orElse(""));
    return bound.filter(time -> time.compareTo(log.latest()) < 0).orElse(log.latest());
  }

  private static StructType columnsOf(TableChanges changes) {
    return changes.columns().add(POSITION, DataTypes.StringType, false);
  }

  private static String position(String option, String given) {
    String digits = given.replaceAll("[-: .T]", "");
    if (!digits.matches("0+|\\d{8}|\\d{14}|\\d{17}")) {
      throw new GivewayException(
          "Option %s is '%.60s'. Give a value of %s, or a time such as 2026-03-01 12:00:00."
              .formatted(option, given, POSITION));
    }
    return digits.matches("0+") ? "" : StringUtils.rightPad(digits, 17, '0');
  }

  /** The changes between two positions. The table is not opened until they are read. */
  static final class Relation extends BaseRelation implements TableScan {
    private final ChangeQuery query;
    private final String after;
    private final String until;
    private final boolean afterCommit;

    /** {@code afterCommit} says that {@code after} was the position of a commit. */
    Relation(ChangeQuery query, String after, String until, boolean afterCommit) {
      this.query = query;
      this.after = after;
      this.until = until;
      this.afterCommit = afterCommit;
    }

    @Override
    public SQLContext sqlContext() {
      return query.spark().sqlContext();
    }

    @Override
    public StructType schema() {
      return query.columns();
    }

    @Override
    public boolean needConversion() {
      return false;
    }

    @Override
    @SuppressWarnings("unchecked") // needConversion is false, so Spark expects InternalRows.
    public RDD<Row> buildScan() {
      GuardedTable table = Sessions.table(query.spark(), query.path());
      CommitLog log = new CommitLog(table.timeline(), after.isEmpty() ? until : after);
      TableChanges changes = new TableChanges(table, log);
      if (!columnsOf(changes).catalogString().equals(schema().catalogString())) {
        throw new GivewayException(
            "The columns of %s have changed since this query began. Restart the query; a stream continues from its checkpoint."
                .formatted(query.path()));
      }
      if (afterCommit) {
        log.requireCommit(after);
      } else {
        log.requireNoRestore(after);
      }
      InternalRow position = new GenericInternalRow(new Object[] {UTF8String.fromString(until)});
      return (RDD<Row>)
          (RDD<?>)
              changes
                  .between(after, until)
                  .<InternalRow>map(row -> new JoinedRow(row, position))
                  .rdd();
    }
  }
}
