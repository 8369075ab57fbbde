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
 * Applies a batch's events to the stored rows. Throws if the table would differ from the database.
 *
 * @param key the columns that identify a row in the database; empty if unknown
 */
record MirrorBatch(
    Connector connector, MirrorTable table, StructType type, List<String> key, Lineage lineage) {
  private static final String SNAPSHOT =
      "Have the connector take a new snapshot of the whole table; the next batch then repairs the rows";

  /**
   * What is known of the events up to the end of the batch.
   *
   * @param highest a log position that no stored row outranks
   * @param raised whether a stored row may have a higher log position than its event had
   * @param truncated when the table was last truncated
   * @param truncates whether that truncation is in this batch
   * @param snapshot the start time of a snapshot that has been read completely; 0 if none
   */
  record Past(
      LogPlace highest, boolean raised, EventTime truncated, boolean truncates, long snapshot) {}

  /** {@code raised} counts the events whose log position was raised. */
  record Outcome(Optional<Dataset<Row>> events, Optional<Dataset<Row>> deletes, long raised) {}

  /** Whether the table depends on this database column, and the user has not waived its repair. */
  boolean matters(String field) {
    int column = position(field);
    List<String> unrepaired = table.settings().get(StreamerOptions.UNREPAIRED);
    return unrepaired.stream().map(ColumnNames::fold).noneMatch(ColumnNames.fold(field)::equals)
        && (column < 0 || lineage.used().contains(type.fields()[column].name()));
  }

  LogPlace highestStored() {
    if (!tableHas(connector.placeColumns())) {
      return LogPlace.START;
    }
    return stored(List.of()).stream()
        .map(rows -> rows.groupBy(connector.file()).agg(functions.max(connector.number())))
        .flatMap(maxima -> maxima.na().drop().collectAsList().stream())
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
    boolean dropsEvents = facts.earliest.compareTo(past.truncated()) < 0;
    Dataset<Row> events =
        dropsEvents ? read.withSources().where(functions.not(isTruncated)) : read.withSources();
    EventOrder order = new EventOrder(connector, type, key);
    if (facts.moves && !last && order.hasHalfMove(events)) { // guard: half-move
      throw new MoreInputException(
          "The batch has only one of the two events of a primary key change.");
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
              .filter(rows -> dropsEvents),
          truncated.map(StoredRows::hudiKeys),
          0);
    }
    RowCache cache = applied(events, order, facts, past, schema);
    kept.accept(cache);
    return checked(cache, truncated, past, checksSnapshot, schema);
  }

  /** Finds the rows to delete, including the {@code truncated} ones, and checks the result. */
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
    // A table without the key cannot tell which rows were sent again. A snapshot sends them all.
    if (checksSnapshot ? tableHas(key) : schema.cutoff().isPresent()) {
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
      if (tableHas(key)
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

  /** Runs the batch's events through {@link KeyHistory}. */
  private RowCache applied(
      Dataset<Row> events, EventOrder order, EventFacts facts, Past past, SchemaChanges schema) {
    Map<String, Integer> positions = new HashMap<>();
    facts.leftOut.stream()
        .filter(field -> position(field) >= 0)
        .forEach(field -> positions.put(field, position(field)));
    List<String> filled =
        positions.values().stream().distinct().map(column -> type.fields()[column].name()).toList();
    List<Row> moves = facts.moves && !filled.isEmpty() ? order.moves(events) : List.of();
    boolean canLookUp = tableHas(key) && tableHas(connector.placeColumns());
    Optional<Dataset<Row>> stored = Optional.empty();
    boolean outranked = facts.isOutrankedBy(past.highest());
    if (canLookUp && (!filled.isEmpty() || outranked)) {
      Column mayLose = outranked ? order.mayLoseTo(past.highest()) : functions.lit(false);
      Column needed =
          EventOrder.lacksValues().or(mayLose).or(order.isMoved(events.sparkSession(), moves));
      stored =
          stored(filled)
              .map(rows -> StoredRows.having(rows, keys(events.where(needed))))
              .map(rows -> past.truncates() ? markTruncated(past.truncated(), rows) : rows)
              .map(
                  rows ->
                      rows.drop(
                          HoodieRecord.RECORD_KEY_METADATA_FIELD,
                          HoodieRecord.PARTITION_PATH_METADATA_FIELD));
    }
    Set<Integer> unknown = new HashSet<>(positions.values());
    unknown.removeIf(column -> canLookUp && table.canSupply(type.fields()[column], lineage));
    // A delete in a Hudi log file keeps its ordering value, but no query shows it.
    boolean hidesRows =
        !canLookUp || table.settings().is("hoodie.datasource.write.table.type", "MERGE_ON_READ");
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

  /** Marks truncated rows as deleted. They stay, because Hudi still compares their positions. */
  private Dataset<Row> markTruncated(EventTime truncated, Dataset<Row> rows) {
    return rows.withColumn(
        Connector.OPERATION,
        functions
            .when(truncated.isAfterRow(connector), "d")
            .otherwise(functions.col(Connector.OPERATION)));
  }

  /** Whether to delete the rows that a snapshot lacks. The snapshot may have had a filter. */
  private boolean deletesLacking(Dataset<Row> lacking, boolean repairs) {
    String snapshots = table.settings().get(StreamerOptions.SNAPSHOTS);
    List<Row> example = snapshots.equals("partial") ? List.of() : lacking.takeAsList(1);
    if (!example.isEmpty() && snapshots.equals("auto") && !repairs) { // guard: snapshot-lacks-rows
      throw new MoreInputException(
          "The connector has taken a snapshot that lacks %d rows of the table, such as %s, and no delete event has arrived for them. Nothing of this batch was committed. If the snapshot is of the whole table, set %s=whole to delete them. If it had a filter, set the option to partial."
              .formatted(lacking.count(), name(example.get(0)), StreamerOptions.SNAPSHOTS.key()));
    }
    return !example.isEmpty();
  }

  /** Throws if a schema change left rows stale. {@code others} are stored rows without an event. */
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
          "In the database, %s. The events do not say how that has changed %d older rows. Nothing of this batch was committed. %s. To continue with those rows unchanged, set %s=%s."
              .formatted(
                  schema.cause(),
                  stale,
                  SNAPSHOT,
                  StreamerOptions.UNREPAIRED.key(),
                  String.join(",", schema.columns())));
    }
  }

  private void requireValues(Dataset<Row> gaps) {
    Column rowKey = functions.struct(StoredRows.columns(key));
    for (Row gap : gaps.select(rowKey, functions.col(KeyHistory.GAP)).takeAsList(1)) {
      throw new MoreInputException(
          "PostgreSQL may have omitted a large (TOAST) value of column %s from a change of the row %s, and the table cannot supply it. Nothing of this batch was committed. Run ALTER TABLE ... REPLICA IDENTITY FULL in the database. %s. To store null instead, set %s=%1$s."
              .formatted(
                  gap.getString(1),
                  name(gap.getStruct(0)),
                  SNAPSHOT,
                  StreamerOptions.UNREPAIRED.key()));
    }
  }

  /** Throws if rows need a repair but have no key by which to match their events. */
  private void requireKey(EventFacts facts, SchemaChanges schema) {
    if (key.isEmpty()
        && table.isMirror()
        && (!schema.cause().isEmpty() || facts.leftOut.stream().anyMatch(this::matters))) {
      throw new BadInputException(
          "The messages have no key, so their rows cannot be repaired after a schema change or an omitted (TOAST) value. Nothing of this batch was committed. Give the database's table a primary key, or set the connector's message.key.columns.");
    }
  }

  /** Reads the table's rows with their event metadata, their key and {@code more} columns. */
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

  private boolean tableHas(List<String> columns) {
    return !columns.isEmpty()
        && columns.stream()
            .allMatch(
                column ->
                    type.getFieldIndex(column).isDefined()
                        && table.canSupply(type.apply(column), lineage));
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
