package io.giveway.utilities.internal.debezium;

import com.google.common.collect.Sets;
import io.giveway.utilities.internal.rows.ColumnNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows the database's columns through a round. An {@code ALTER TABLE} makes no events, so the
 * rows that it has changed are out of date until each has come again.
 */
final class SchemaChanges {
  private final Set<String> seen = new HashSet<>();
  private final Connector connector;
  private final Predicate<String> matters;
  private final Set<Integer> outdated = new HashSet<>();
  private final Set<Integer> superseded = new HashSet<>();
  private final List<String> causes = new ArrayList<>();
  private final Set<String> columns = new LinkedHashSet<>();
  private EventFacts.@Nullable Run current;
  private Optional<EventTime> cutoff = Optional.empty();

  /**
   * @param start the columns before the round, if they are known
   * @param stored the columns that the table has had
   * @param matters whether a column has to be right
   */
  SchemaChanges(
      Connector connector,
      EventFacts.@Nullable Run start,
      List<String> stored,
      List<EventFacts.Run> runs,
      Predicate<String> matters) {
    this.connector = connector;
    this.current = start;
    this.matters = matters;
    stored.forEach(name -> seen.add(ColumnNames.fold(name)));
    List<EventFacts.Run> late = new ArrayList<>();
    Set<Integer> passed = new HashSet<>();
    for (EventFacts.Run run :
        runs.stream().sorted(Comparator.comparing(EventFacts.Run::time)).toList()) {
      if (current != null) {
        passed.add(id(current.columns()));
      }
      if (current != null && id(current.columns()) == id(run.columns())) {
        continue;
      } else if (current != null && isOlder(run, current)) {
        late.add(run);
        continue;
      } else if (current != null && breaks(current, run, runs, true)) {
        cutoff = Optional.of(run.time());
        superseded.addAll(passed);
        superseded.remove(id(run.columns()));
      }
      current = run;
      run.columns().forEach(column -> seen.add(ColumnNames.fold(column.name())));
    }
    for (EventFacts.Run run : late) {
      if (breaks(run, Objects.requireNonNull(current), runs, false)) {
        outdated.add(id(run.columns()));
      }
    }
  }

  /** The same for equal columns, in any JVM. */
  static int id(List<SourceColumn> columns) {
    return columns.stream()
        .map(column -> List.of(column.name(), column.type(), column.unit()))
        .toList()
        .hashCode();
  }

  EventFacts.@Nullable Run current() {
    return current;
  }

  /** Every row whose latest event is older than this is out of date. */
  Optional<EventTime> cutoff() {
    return cutoff;
  }

  /** So is one whose latest event has one of these layouts. */
  Set<Integer> outdated() {
    return outdated;
  }

  /** All layouts from before the change, whether their events came late or not. */
  Set<Integer> superseded() {
    return new HashSet<>(Sets.union(superseded, outdated));
  }

  /** What has happened in the database, in words. */
  String cause() {
    return causes.stream().distinct().collect(Collectors.joining(", and "));
  }

  /** The columns that this concerns. */
  Set<String> columns() {
    return columns;
  }

  /** A lagging partition brings such events, and so does a connector that starts again. */
  private static boolean isOlder(EventFacts.Run run, EventFacts.Run known) {
    return run.time().compareTo(known.time()) < 0
        || (!run.snapshot()
            && run.place().isBefore(known.place())
            && run.changed() <= known.changed());
  }

  private boolean breaks(
      EventFacts.Run older, EventFacts.Run newer, List<EventFacts.Run> all, boolean isNext) {
    Map<String, SourceColumn> before = new HashMap<>();
    older.columns().forEach(column -> before.put(ColumnNames.fold(column.name()), column));
    Map<String, SourceColumn> dropped = new TreeMap<>(before);
    newer.columns().forEach(column -> dropped.remove(ColumnNames.fold(column.name())));
    // The columns that a table has stored are not in the database's order.
    Map<String, String> reused =
        older.time().equals(EventTime.FIRST)
            ? Map.of()
            : ReusedNames.between(older.columns(), newer.columns(), connector);
    int found = causes.size();
    for (SourceColumn column : newer.columns()) {
      SourceColumn old = before.get(ColumnNames.fold(column.name()));
      String cause = "";
      if (old != null) {
        cause =
            column.keepsValuesOf(old)
                ? reused.getOrDefault(ColumnNames.fold(column.name()), "")
                : "has changed its type from %s to %s".formatted(old.type(), column.type());
      } else if (column.filled()) {
        cause = "was added with a default, or as NOT NULL";
      } else if (!dropped.isEmpty()) {
        cause =
            "has come as %s went, as by a rename"
                .formatted(dropped.values().iterator().next().name());
      } else if (isNext && seen.contains(ColumnNames.fold(column.name()))) {
        cause = "was dropped and added again";
      } else if (column.type().isEmpty()
          && all.stream().noneMatch(run -> run.hadNull().contains(column.name()))
          && !newer.hadNull().contains(column.name())) {
        cause = "was added, and messages without a schema do not say whether it has a default";
      }
      if (!cause.isEmpty() && matters.test(column.name())) { // guard: schema-change
        causes.add("column %s %s".formatted(column.name(), cause));
        columns.add(column.name());
      }
    }
    return causes.size() > found;
  }
}
