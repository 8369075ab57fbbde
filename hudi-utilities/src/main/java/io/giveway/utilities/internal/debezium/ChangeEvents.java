package io.giveway.utilities.internal.debezium;

import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import io.giveway.utilities.internal.shim.SparkValues;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.Serializable;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Turns the change events of one Kafka partition into flat records, with the metadata columns that
 * Hudi's streamer adds. Not thread-safe.
 */
public final class ChangeEvents {
  /**
   * The metadata of a record: its Kafka offset, the columns with a TOAST placeholder (unavailable),
   * those whose null may be an omitted TOAST value (doubtful), whether it is half of a primary key
   * change (moved), and the id of its set of columns (layout).
   */
  static final StructType NOTES =
      StructType.fromDDL(
          "offset LONG, unavailable ARRAY<STRING>, doubtful ARRAY<STRING>, moved BOOLEAN, layout INT");

  /**
   * The settings for reading events.
   *
   * @param stored the column types so far
   * @param stock whether a new column gets the type that Hudi's streamer gives it
   * @param stockColumns the columns that get that type even if {@code stock} is false
   * @param mirror if false, a {@code TRUNCATE} is a bad row and omitted text keeps its placeholder
   * @param key the fields of the message key so far; empty if unknown
   */
  record Reading(
      Connector connector,
      StructType stored,
      boolean stock,
      Set<String> stockColumns,
      boolean mirror,
      List<String> key)
      implements Serializable {}

  /** What the events of one schema have in common. */
  private record Layout(
      ConnectType row,
      StructType type,
      Map<String, DataType> types,
      List<SourceColumn> columns,
      int id,
      Set<String> doubtful) {}

  private final Reading reading;
  private final Connector connector;
  private final EventFacts facts;
  private final StructType leading;
  private final List<String> sourceFields;
  private final IdentityHashMap<ConnectType, Layout> layouts = new IdentityHashMap<>();
  private final Map<List<String>, Layout> schemalessLayouts = new HashMap<>();
  private @Nullable Layout lastLayout;
  private LogPlace lastPlace = LogPlace.START;

  ChangeEvents(Reading reading, EventFacts facts) {
    this.reading = reading;
    this.connector = reading.connector();
    this.facts = facts;
    this.leading = connector.leadingColumns();
    this.sourceFields = connector.sourceFields();
  }

  /**
   * Returns the event as a record, or null for a {@code TRUNCATE} that a mirror applies.
   *
   * @param moved whether the headers mark the event as half of a primary key change
   * @param raw supplies the message text; called only for a bad event
   */
  public @Nullable SourceRecord read(
      Origin origin, Envelope event, List<String> key, boolean moved, Supplier<String> raw) {
    String operation = String.valueOf(ConnectValues.get(event.payload(), "op"));
    Map<String, @Nullable Object> fields = eventColumns(event.payload(), operation);
    LogPlace place = connector.place(fields::get);
    EventTime time =
        new EventTime(ConnectValues.number(fields.get(Connector.PROCESSED)), place.number());
    Object image = ConnectValues.get(event.payload(), operation.equals("d") ? "before" : "after");
    if (operation.equals("t") && reading.mirror()) {
      facts.truncated = ObjectUtils.max(facts.truncated, time);
      return null;
    } else if (image == null) {
      return SourceRecord.unreadable(
          origin,
          raw.get(),
          operation.equals("t")
              ? "it says that the table was truncated, which can be applied only by an upsert with Debezium's payload"
              : "it is not a Debezium change event with the fields op, source, before and after");
    }
    Layout layout = layoutOf(event.type().field("after"), image);
    // With REPLICA IDENTITY FULL, an update includes the old row and no value is omitted.
    boolean partial =
        connector == Connector.POSTGRES
            && ConnectValues.get(event.payload(), "before") == null
            && (operation.equals("u") || moved);
    List<String> unavailable = new ArrayList<>();
    List<String> doubtful = new ArrayList<>();
    for (SourceColumn column : layout.columns()) {
      String name = column.name();
      Object value = ConnectValues.get(image, name);
      if (connector == Connector.POSTGRES
          && !operation.equals("r")
          && ConnectValues.isUnavailable(value)) {
        unavailable.add(name);
        value = !reading.mirror() && value instanceof CharSequence ? value : null;
      } else if (value == null && partial && layout.doubtful().contains(name)) {
        doubtful.add(name);
      }
      try {
        DataType type = layout.types().get(name); // Null if the event has no schema.
        fields.put(
            name,
            type == null ? value : ConnectValues.plain(value, layout.row().field(name), type));
      } catch (IllegalArgumentException | DateTimeException e) {
        return SourceRecord.unreadable(
            origin,
            raw.get(),
            "its value in column %s does not match its declared type".formatted(name));
      }
    }
    collectOrder(place, time, ConnectValues.get(event.payload(), "source"));
    if (!operation.equals("d")) {
      collectColumns(layout, image, place, time, fields);
      facts.leftOut.addAll(unavailable);
      facts.leftOut.addAll(doubtful);
    }
    facts.moves |=
        connector == Connector.POSTGRES
            && (moved || (operation.equals("c") && !unavailable.isEmpty()));
    if (!key.isEmpty()) {
      requireSameKey(key);
      facts.keys.add(key);
    }
    Object[] notes = {origin.number(), texts(unavailable), texts(doubtful), moved, layout.id()};
    return new SourceRecord(
        origin, "", "", fields, null, layout.type(), "", TypedRow.of(notes, NOTES));
  }

  /** Reports a changed primary key early. Otherwise the row would just fail for a missing key. */
  private void requireSameKey(List<String> key) {
    if (reading.mirror() && !facts.keys.contains(key)) {
      List<String> known = facts.keys.stream().findAny().orElse(reading.key());
      if (!known.isEmpty() && !Set.copyOf(known).equals(Set.copyOf(key))) {
        throw Mirror.keyChanged(List.of(known, key));
      }
    }
  }

  private Map<String, @Nullable Object> eventColumns(Object event, String operation) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put(Connector.OPERATION, operation);
    fields.put(Connector.PROCESSED, ConnectValues.get(event, "ts_ms"));
    Object source = ConnectValues.get(event, "source");
    for (String field : sourceFields) {
      fields.put(leading.fields()[fields.size()].name(), ConnectValues.get(source, field));
    }
    // A row of an incremental snapshot has no binlog position.
    if (connector == Connector.MYSQL && fields.get(Connector.FILE) != null) {
      LogPlace place = connector.place(fields::get);
      fields.putAll(
          connector.columnsAt(place.file().isEmpty() ? new LogPlace("0", place.number()) : place));
    } else if (connector == Connector.POSTGRES && operation.equals("r")) {
      fields.putIfAbsent(Connector.LSN, 0L);
    }
    return fields;
  }

  private void collectOrder(LogPlace place, EventTime time, @Nullable Object source) {
    String snapshot = String.valueOf(ConnectValues.get(source, "snapshot"));
    facts.places.merge(
        place.file(), new EventFacts.Span(place.number(), place.number()), EventFacts.Span::plus);
    facts.ordered &= !lastPlace.outranks(place);
    facts.earliest = ObjectUtils.min(facts.earliest, time);
    lastPlace = place;
    boolean first = snapshot.startsWith("first");
    boolean last = snapshot.startsWith("last");
    if (first || last || snapshot.equals("true")) {
      facts.snapshotEarliest = Math.min(facts.snapshotEarliest, time.processed());
      facts.snapshotFirst = first ? time.processed() : facts.snapshotFirst;
      facts.snapshotLast = last ? time.processed() : facts.snapshotLast;
    }
  }

  private void collectColumns(
      Layout layout,
      Object image,
      LogPlace place,
      EventTime time,
      Map<String, @Nullable Object> fields) {
    if (lastLayout == null || lastLayout.id() != layout.id()) {
      facts.runs.add(
          new EventFacts.Run(
              layout.columns(),
              time,
              place,
              ConnectValues.number(fields.get(Connector.CHANGED)),
              "r".equals(fields.get(Connector.OPERATION)),
              new HashSet<>()));
      lastLayout = layout;
    }
    if (layout.types().isEmpty()) {
      layout.columns().stream()
          .map(SourceColumn::name)
          .filter(name -> ConnectValues.get(image, name) == null)
          .forEach(facts.runs.get(facts.runs.size() - 1).hadNull()::add);
    }
  }

  private Layout layoutOf(ConnectType row, Object image) {
    return row.fields().isEmpty()
        ? schemalessLayouts.computeIfAbsent(ConnectValues.names(image), names -> layout(row, names))
        : layouts.computeIfAbsent(row, type -> layout(type, type.fields().keySet()));
  }

  private Layout layout(ConnectType row, Collection<String> names) {
    Map<String, DataType> types = new LinkedHashMap<>();
    row.fields().forEach((name, type) -> types.put(name, columnType(name, type)));
    List<SourceColumn> columns =
        names.stream().map(name -> SourceColumn.of(name, row.field(name))).toList();
    Set<String> doubtful =
        names.stream().filter(name -> isOmittedAsNull(row, name)).collect(Collectors.toSet());
    return new Layout(row, declared(types), types, columns, SchemaChanges.id(columns), doubtful);
  }

  /** Without a schema, assumes that any list, struct or new column may be omitted as null. */
  private boolean isOmittedAsNull(ConnectType row, String name) {
    return row.fields().isEmpty()
        ? ColumnNames.typeOf(name, reading.stored())
            .map(type -> type instanceof ArrayType || type instanceof StructType)
            .orElse(true)
        : row.field(name).lacksPlaceholder();
  }

  private DataType columnType(String name, ConnectType type) {
    DataType stored = ColumnNames.typeOf(name, reading.stored()).orElse(null);
    if (stored == null) {
      return reading.stock() || reading.stockColumns().contains(name) ? type.stock() : type.real();
    }
    Optional<DataType> compatible = type.compatibleWith(stored);
    if (compatible.isEmpty()) {
      throw new BadInputException(
          "Column %s has changed to type %s in the database, which the table's %s column cannot hold. Nothing of this batch was committed. %s."
              .formatted(
                  name, type.real().simpleString(), stored.simpleString(), Mirror.NEW_TABLE));
    }
    return compatible.get();
  }

  private StructType declared(Map<String, DataType> types) {
    StructType all = leading;
    for (Map.Entry<String, DataType> column : types.entrySet()) {
      all = all.add(column.getKey(), column.getValue());
    }
    return connector == Connector.MYSQL ? all.add(Connector.SEQUENCE, DataTypes.StringType) : all;
  }

  private static Object texts(List<String> names) {
    Object[] texts = new Object[names.size()];
    Arrays.setAll(texts, i -> SparkValues.of(names.get(i)));
    return SparkValues.array(texts);
  }
}
