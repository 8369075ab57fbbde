package io.giveway.utilities.internal.debezium;

import com.google.common.collect.AbstractIterator;
import io.giveway.utilities.internal.shim.SparkValues;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Applies each key's events, in order, to its stored row. Drops redelivered events, fills in TOAST
 * values that PostgreSQL omitted, and raises an event's log position where Hudi would otherwise let
 * an earlier event win. Not thread-safe.
 */
final class KeyHistory extends AbstractIterator<TypedRow> {
  static final String LAST = "_giveway_last";
  static final String GAP = "_giveway_gap";
  static final String RAISED = "_giveway_raised";
  static final String LAYOUT = "_giveway_layout";

  /** PostgreSQL moves values to TOAST, largest first, once a row has about 2,000 bytes. */
  private static final int INLINE_BYTES = 1900;

  /**
   * The settings that all keys share.
   *
   * @param type the columns of an event
   * @param positions the index in {@code type} of each database column that an event may omit
   * @param unknown the omitted columns that a stored row cannot supply
   * @param excused the omitted columns that are allowed to stay without a value
   * @param altered the columns whose values a schema change has rewritten without any event
   * @param superseded the layouts from before that schema change
   * @param floor the log position that the event of a key without a row must not lose to
   * @param raised whether a stored row may have a higher log position than its event had
   * @param mirror if false, events are written as they came, except for filling in omitted values
   */
  record Rules(
      Connector connector,
      StructType type,
      Map<String, Integer> positions,
      Set<Integer> unknown,
      Set<Integer> excused,
      Set<Integer> altered,
      Set<Integer> superseded,
      LogPlace floor,
      boolean raised,
      boolean mirror)
      implements Serializable {}

  /**
   * A key's row after an event. {@code place} is the event's log position, {@code written} is the
   * position that Hudi sees, and {@code gaps} are the columns whose value is unknown.
   */
  @SuppressWarnings("ArrayRecordComponent") // It is filled in place, and never compared.
  private record Version(
      @Nullable Object[] values,
      Set<Integer> gaps,
      String operation,
      LogPlace place,
      LogPlace written,
      long changed,
      @Nullable Integer layout) {
    boolean isStored() {
      return layout == null;
    }

    boolean isLive() {
      return !operation.equals("d");
    }
  }

  private final Rules rules;
  private final Iterator<TypedRow> input;
  private final StructType output;
  private final long largeBytes;
  private final Map<Object, Version> rows = new LinkedHashMap<>();
  private final Queue<TypedRow> ready = new ArrayDeque<>();
  private @Nullable Object group;

  /** The latest delete and the row that it removed. A primary key change begins with a delete. */
  private @Nullable Version delete;

  private @Nullable Version deleted;

  /** Each input row has a group, a key, a row, and the event's notes (null for a stored row). */
  KeyHistory(Rules rules, Iterator<TypedRow> input) {
    this.rules = rules;
    this.input = input;
    this.output = output(rules.type());
    this.largeBytes = largeBytes(rules.type());
  }

  /**
   * Returns the output type: the event, whether it is its key's last, a column whose value is
   * unknown (or null), whether its log position was raised, and its layout.
   */
  static StructType output(StructType type) {
    return type.add(LAST, DataTypes.BooleanType)
        .add(GAP, DataTypes.StringType)
        .add(RAISED, DataTypes.BooleanType)
        .add(LAYOUT, DataTypes.IntegerType);
  }

  @Override
  protected @Nullable TypedRow computeNext() {
    while (ready.isEmpty() && input.hasNext()) {
      TypedRow next = input.next().copy();
      if (!Objects.equals(next.get(0), group)) {
        endGroup();
        group = next.get(0);
      }
      apply(
          Objects.requireNonNull(next.stored(1)),
          (TypedRow) Objects.requireNonNull(next.get(2)),
          (TypedRow) next.get(3));
    }
    if (ready.isEmpty()) {
      endGroup();
    }
    return ready.isEmpty() ? endOfData() : ready.remove();
  }

  private void apply(Object key, TypedRow row, @Nullable TypedRow notes) {
    @Nullable Object[] values = new Object[row.type().size()];
    Arrays.setAll(values, row::stored);
    LogPlace place = rules.connector().place(row::get);
    String operation = String.valueOf(row.get(Connector.OPERATION));
    long changed = ConnectValues.number(row.get(Connector.CHANGED));
    Version before = rows.get(key);
    if (notes == null) {
      if (before == null || place.outranks(before.place())) {
        rows.put(key, new Version(values, Set.of(), operation, place, place, changed, null));
      }
      return;
    } else if (rules.mirror()
        && before != null
        && isSentAgain(operation, place, changed, before)) { // guard: sent-again
      return;
    }
    LogPlace toBeat = before == null ? rules.floor() : before.written();
    LogPlace written = rules.mirror() && toBeat.outranks(place) ? toBeat.plus(1) : place;
    if (!written.equals(place)) {
      rules
          .connector()
          .columnsAt(written)
          .forEach(
              (column, value) -> values[rules.type().fieldIndex(column)] = SparkValues.of(value));
    }
    Version now =
        new Version(
            values,
            new TreeSet<>(),
            operation,
            place,
            written,
            changed,
            (Integer) notes.get("layout"));
    if (now.isLive()) {
      fill(now, notes, before);
    } else {
      delete = now;
      deleted = before;
    }
    if (before != null) {
      emit(before, false);
    }
    rows.put(key, now);
  }

  /**
   * Whether the event is a redelivery. A lower log position does not prove that: it also occurs
   * after a failover, and for a transaction that was open during a snapshot. In doubt the event is
   * applied, which is safe because the connector redelivers all later events too.
   */
  private boolean isSentAgain(String operation, LogPlace place, long changed, Version before) {
    if (operation.equals("r")
        || before.operation().equals("r")
        || !place.isBefore(before.place())) {
      return false;
    } else if (before.isStored() && rules.raised()) {
      // MySQL gives the time at which a statement began, and not that of its commit.
      return rules.connector() == Connector.POSTGRES && changed < before.changed();
    }
    return changed < before.changed()
        || (changed == before.changed() && place.file().equals(before.place().file()));
  }

  private void fill(Version now, TypedRow notes, @Nullable Version before) {
    Version moved =
        delete != null && delete.place().equals(now.place()) && now.operation().equals("c")
            ? delete
            : null;
    Version source = before != null && before.isLive() ? before : moved == null ? null : deleted;
    for (int column : positions(notes, "unavailable")) {
      if (source == null || lacks(source, column)) {
        now.gaps().add(column);
      } else {
        now.values()[column] = source.values()[column];
      }
    }
    for (int column : positions(notes, "doubtful")) {
      boolean whole = moved != null && moved.values()[column] != null;
      if (source == null
          ? rules.unknown().contains(column)
          : !whole
              && (lacks(source, column)
                  || isLarge(source.values()[column]))) { // guard: doubtful-null
        now.gaps().add(column);
      }
    }
  }

  private boolean lacks(Version source, int column) {
    return source.gaps().contains(column)
        || (rules.altered().contains(column)
            && (source.isStored() || rules.superseded().contains(source.layout())))
        || (source.isStored() && rules.unknown().contains(column));
  }

  /** Whether PostgreSQL may have moved the value to TOAST. */
  private boolean isLarge(@Nullable Object value) {
    return value != null && SparkValues.bytes(value) + 24 > largeBytes;
  }

  /** Returns the least value size that overflows a row if every variable-length column has it. */
  private static long largeBytes(StructType type) {
    List<DataType> columns =
        Stream.of(type.fields())
            .filter(field -> !Connector.isOfEvent(field.name()))
            .map(StructField::dataType)
            .toList();
    long varying =
        columns.stream()
            .filter(column -> column.typeName().matches("string|binary|array|map|struct"))
            .count();
    return (INLINE_BYTES - 16 * (columns.size() - varying)) / Math.max(1, varying);
  }

  private List<Integer> positions(TypedRow notes, String list) {
    return ((List<?>) Objects.requireNonNull(notes.get(list)))
        .stream()
            .map(name -> rules.positions().get(String.valueOf(name)))
            .filter(Objects::nonNull)
            .toList();
  }

  private void endGroup() {
    rows.values().forEach(version -> emit(version, true));
    rows.clear();
    delete = null;
    deleted = null;
  }

  private void emit(Version version, boolean last) {
    if (!version.isStored()) {
      int size = version.values().length;
      @Nullable Object[] values = Arrays.copyOf(version.values(), output.size());
      values[size] = last;
      values[size + 1] =
          version.gaps().stream()
              .filter(column -> !rules.excused().contains(column))
              .findFirst()
              .map(column -> SparkValues.of(rules.type().fields()[column].name()))
              .orElse(null);
      values[size + 2] = !version.written().equals(version.place());
      values[size + 3] = version.layout();
      ready.add(TypedRow.of(values, output));
    }
  }
}
