package io.giveway.utilities.internal.debezium;

import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.rows.MoreInputException;
import io.giveway.utilities.internal.rows.ValidatedRows;
import io.giveway.utilities.internal.shim.Lineage;
import io.giveway.utilities.internal.shim.RowCache;
import io.giveway.utilities.internal.shim.TypedRow;
import io.giveway.utilities.internal.table.StoredRows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * Applies a round's events to the stored rows, and stops if the table would then differ from the
 * database.
 */
final class MirrorRound {
  private static final String SNAPSHOT =
      "Have the connector take a new snapshot of the whole table; the next round then repairs the rows";

  /**
   * What is known of the events up to the end of the round.
   *
   * @param highest a place that no stored row outranks
   * @param raised whether a stored row may have a later place than its event had
   * @param truncated when the table was last truncated
   * @param truncates whether that was in this round
   * @param snapshot when the snapshot began that has now been read whole; 0 if there is none
   */
  record Past(
      LogPlace highest, boolean raised, EventTime truncated, boolean truncates, long snapshot) {}

  /** {@code raised} counts the events whose place was raised. */
  record Outcome(Optional<Dataset<Row>> events, Optional<Dataset<Row>> deletes, long raised) {}

  private final Connector connector;
  private final MirrorTable table;
  private final StructType type;
  private final List<String> key;
  private final Lineage lineage;
  private final Set<String> unrepaired;

  /** {@code key} are the columns that tell the database's rows apart, if they are known. */
  MirrorRound(
      Connector connector, MirrorTable table, StructType type, List<String> key, Lineage lineage) {
    this.connector = connector;
    this.table = table;
    this.type = type;
    this.key = key;
    this.lineage = lineage;
    this.unrepaired =
        table.settings().get(StreamerOptions.UNREPAIRED).stream()
            .map(ColumnNames::fold)
            .collect(Collectors.toSet());
  }

  /** Whether the table depends on a column of the database, and its user wants that to be right. */
  boolean matters(String field) {
    int column = position(field);
    return !unrepaired.contains(ColumnNames.fold(field))
        && (column < 0 || lineage.used().contains(type.fields()[column].name()));
  }

  LogPlace highestStored() {
    return !holds(connector.placeColumns())
        ? LogPlace.START
        : stored(List.of()).stream()
            .flatMap(
                rows ->
                    rows
                        .groupBy(connector.file())
                        .agg(functions.max(connector.number()))
                        .na()
                        .drop()
                        .collectAsList()
                        .stream())
            .map(row -> new LogPlace(row.getString(0), row.getLong(1)))
            .reduce(LogPlace.START, LogPlace::max);
  }

  Outcome run(
      ValidatedRows read,
      EventFacts facts,
      Past past,
      SchemaChanges schema,
      boolean last,
      Consumer<RowCache> kept) {
    Column isTruncated = past.truncated().isAfterRow(connector);
    Optional<Dataset<Row>> truncated =
        past.truncates()
            ? stored(List.of()).map(rows -> rows.where(isTruncated))
            : Optional.empty();
    boolean cuts = facts.earliest.compareTo(past.truncated()) < 0;
    Dataset<Row> events =
        cuts ? read.withSources().where(functions.not(isTruncated)) : read.withSources();
    EventOrder order = new EventOrder(connector, type, key);
    if (facts.moves && !last && order.hasHalfMove(events)) { // guard: half-move
      throw new MoreInputException("The round has only one half of a change of a primary key.");
    }
    boolean checksSnapshot =
        past.snapshot() > 0
            && table.isMirror()
            && (table.rows().isPresent() || facts.earliest.processed() < past.snapshot());
    boolean plain =
        facts.ordered
            && facts.leftOut.isEmpty()
            && !facts.isOutrankedBy(past.highest())
            && schema.cause().isEmpty()
            && !checksSnapshot;
    if (plain || key.isEmpty() || read.rowCount() == 0) {
      requireKey(facts, schema);
      return new Outcome(
          Optional.of(events.select(StoredRows.columns(List.of(type.fieldNames()))))
              .filter(rows -> cuts),
          truncated.map(StoredRows::hudiKeys),
          0);
    }
    RowCache cache = applied(events, order, facts, past, schema);
    kept.accept(cache);
    return checked(cache, truncated, past, checksSnapshot, schema);
  }

  /** {@code truncated} are the stored rows that a {@code TRUNCATE} of the round has ended. */
  private Outcome checked(
      RowCache cache,
      Optional<Dataset<Row>> truncated,
      Past past,
      boolean checksSnapshot,
      SchemaChanges schema) {
    Column isTruncated = past.truncated().isAfterRow(connector);
    Dataset<Row> versions = cache.frame();
    Column live =
        functions.col(KeyHistory.LAST).and(functions.col(Connector.OPERATION).notEqual("d"));
    Column gap = functions.col(KeyHistory.GAP);
    Row found =
        versions
            .agg(
                functions.count(functions.when(functions.col(KeyHistory.RAISED), 1)),
                functions.count(gap),
                functions.count(functions.when(live, gap)))
            .first();
    Optional<Dataset<Row>> others = Optional.empty();
    // A table without the key cannot tell which rows have come again. After a snapshot, all have.
    if (checksSnapshot ? holds(key) : schema.cutoff().isPresent()) {
      others =
          stored(List.of())
              .map(
                  rows ->
                      StoredRows.lacking(
                          past.truncates() ? rows.where(functions.not(isTruncated)) : rows,
                          keys(cache.frame())));
    }
    Optional<Dataset<Row>> deletes = truncated;
    if (checksSnapshot) {
      Column isOlder =
          functions.coalesce(
              functions.col(Connector.PROCESSED).lt(past.snapshot()), functions.lit(false));
      Dataset<Row> gone = keys(versions.where(live.and(isOlder)));
      Dataset<Row> allGone = others.map(rows -> gone.union(keys(rows.where(isOlder)))).orElse(gone);
      if (holds(key)
          && deletesLacking(allGone, !schema.cause().isEmpty() || found.getLong(1) > 0)) {
        versions = StoredRows.lacking(versions, gone);
        others = others.map(rows -> rows.where(functions.not(isOlder)));
        deletes =
            stored(List.of())
                .map(rows -> StoredRows.having(rows, allGone))
                .map(rows -> truncated.map(rows::union).orElse(rows));
      }
    }
    if (table.isMirror()) {
      requireCurrent(versions.where(live), others, schema);
      if (found.getLong(2) > 0) {
        requireValues(versions.where(live.and(gap.isNotNull())));
      }
    }
    return new Outcome(
        Optional.of(versions.select(StoredRows.columns(List.of(type.fieldNames())))),
        deletes.map(StoredRows::hudiKeys),
        found.getLong(0));
  }

  /** The round's events after {@link KeyHistory}. */
  private RowCache applied(
      Dataset<Row> events, EventOrder order, EventFacts facts, Past past, SchemaChanges schema) {
    Map<String, Integer> positions = new HashMap<>();
    facts.leftOut.stream()
        .filter(field -> position(field) >= 0)
        .forEach(field -> positions.put(field, position(field)));
    List<String> filled =
        positions.values().stream().distinct().map(column -> type.fields()[column].name()).toList();
    List<Row> moves = facts.moves && !filled.isEmpty() ? order.moves(events) : List.of();
    boolean finds = holds(key) && holds(connector.placeColumns());
    Optional<Dataset<Row>> stored = Optional.empty();
    if (finds && (!filled.isEmpty() || facts.isOutrankedBy(past.highest()))) {
      Column needed =
          order
              .needsStoredRow(
                  facts.isOutrankedBy(past.highest())
                      ? Optional.of(past.highest())
                      : Optional.empty())
              .or(order.isOf(events.sparkSession(), moves));
      stored =
          stored(filled)
              .map(rows -> StoredRows.having(rows, keys(events.where(needed))))
              .map(rows -> past.truncates() ? endedBy(past.truncated(), rows) : rows)
              .map(
                  rows ->
                      rows.drop(
                          HoodieRecord.RECORD_KEY_METADATA_FIELD,
                          HoodieRecord.PARTITION_PATH_METADATA_FIELD));
    }
    Set<Integer> unknown = new HashSet<>(positions.values());
    unknown.removeIf(column -> finds && table.holds(type.fields()[column], lineage));
    // A delete in a log file keeps its place, and no query shows it.
    boolean hidesRows =
        !finds || table.settings().is("hoodie.datasource.write.table.type", "MERGE_ON_READ");
    LogPlace floor = hidesRows ? past.highest() : LogPlace.START;
    Set<Integer> excused =
        positions.entrySet().stream()
            .filter(column -> !matters(column.getKey()))
            .map(Map.Entry::getValue)
            .collect(Collectors.toSet());
    KeyHistory.Rules rules =
        new KeyHistory.Rules(
            connector,
            type,
            positions,
            unknown,
            excused,
            schema.columns().stream().map(this::position).collect(Collectors.toSet()),
            schema.superseded(),
            floor,
            past.raised(),
            table.isMirror());
    return new RowCache(
        events.sparkSession(),
        TypedRow.read(order.sorted(events, stored, moves))
            .mapPartitions(part -> new KeyHistory(rules, part)),
        KeyHistory.output((StructType) ColumnNames.withoutOwners(type)));
  }

  /**
   * A truncated row counts as deleted. It stays, since Hudi still compares its place with a new
   * row's.
   */
  private Dataset<Row> endedBy(EventTime truncated, Dataset<Row> rows) {
    return rows.withColumn(
        Connector.OPERATION,
        functions
            .when(truncated.isAfterRow(connector), "d")
            .otherwise(functions.col(Connector.OPERATION)));
  }

  /** Whether the rows that a snapshot lacks are to be deleted. A snapshot may have had a filter. */
  private boolean deletesLacking(Dataset<Row> lacking, boolean repairs) {
    String snapshots = table.settings().get(StreamerOptions.SNAPSHOTS);
    List<Row> example = snapshots.equals("partial") ? List.of() : lacking.takeAsList(1);
    if (!example.isEmpty() && snapshots.equals("auto") && !repairs) { // guard: snapshot-lacks-rows
      throw new MoreInputException(
          "The connector has taken a snapshot that lacks %d rows of the table, such as %s, and no delete of them has come. Nothing of this round was committed. If the snapshot is of the whole table, set %s=whole to delete them. If it had a filter, set that to partial."
              .formatted(lacking.count(), name(example.get(0)), StreamerOptions.SNAPSHOTS.key()));
    }
    return !example.isEmpty();
  }

  /** {@code others} are the stored rows that have no event in the round. */
  private void requireCurrent(
      Dataset<Row> live, Optional<Dataset<Row>> others, SchemaChanges schema) {
    if (schema.cause().isEmpty()) {
      return;
    }
    Column outdated =
        functions
            .col(KeyHistory.LAYOUT)
            .isInCollection(schema.outdated())
            .or(functions.col(KeyHistory.GAP).isInCollection(schema.columns()))
            .or(
                schema
                    .cutoff()
                    .map(time -> time.isAfterRow(connector))
                    .orElse(functions.lit(false)));
    long stale =
        live.where(outdated).count()
            + others.filter(rows -> schema.cutoff().isPresent()).map(Dataset::count).orElse(0L);
    if (stale > 0) {
      throw new MoreInputException(
          "In the database, %s. The feed does not say what that has made of %d older rows. Nothing of this round was committed. %s. To go on with those rows as they are, set %s=%s."
              .formatted(
                  schema.cause(),
                  stale,
                  SNAPSHOT,
                  StreamerOptions.UNREPAIRED.key(),
                  String.join(",", schema.columns())));
    }
  }

  private void requireValues(Dataset<Row> gaps) {
    for (Row gap :
        gaps.select(functions.struct(StoredRows.columns(key)), functions.col(KeyHistory.GAP))
            .takeAsList(1)) {
      throw lacksValue(gap.getString(1), "the row " + name(gap.getStruct(0)));
    }
  }

  /** Without the key, no event can be matched with another. */
  private void requireKey(EventFacts facts, SchemaChanges schema) {
    if (key.isEmpty()
        && table.isMirror()
        && (!schema.cause().isEmpty() || facts.leftOut.stream().anyMatch(this::matters))) {
      throw new BadInputException(
          "The messages have no key, so their rows cannot be repaired after a change of the schema or a value that was left out. Nothing of this round was committed. Give the database's table a primary key, or set the connector's message.key.columns.");
    }
  }

  private static MoreInputException lacksValue(String column, String row) {
    return new MoreInputException(
        "PostgreSQL may have left a large value of column %s out of a change of %s, and the table cannot supply it. Nothing of this round was committed. Run ALTER TABLE ... REPLICA IDENTITY FULL in the database. %s. To store null instead, set %s=%1$s."
            .formatted(column, row, SNAPSHOT, StreamerOptions.UNREPAIRED.key()));
  }

  /** The table's rows, with the columns that describe their events, the key, and some more. */
  private Optional<Dataset<Row>> stored(List<String> more) {
    List<String> described = List.of(Connector.OPERATION, Connector.PROCESSED, Connector.CHANGED);
    StructType all = type.isEmpty() ? connector.leadingColumns() : type;
    return table.read(
        Stream.of(described, connector.placeColumns(), key, more)
            .flatMap(List::stream)
            .distinct()
            .map(all::apply)
            .toList(),
        lineage);
  }

  private boolean holds(List<String> columns) {
    return !columns.isEmpty()
        && columns.stream()
            .allMatch(
                column ->
                    type.getFieldIndex(column).isDefined()
                        && table.holds(type.apply(column), lineage));
  }

  private Dataset<Row> keys(Dataset<Row> rows) {
    return rows.select(StoredRows.columns(key));
  }

  private int position(String field) {
    return ColumnNames.find(field, List.of(type.fields()));
  }

  private String name(Row values) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> key.get(i) + "=" + values.get(i))
        .collect(Collectors.joining(", "));
  }
}
