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
 * Tracks the database's columns through a batch. An {@code ALTER TABLE} produces no events, so each
 * row that it changed is stale until the connector sends that row again.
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
   * @param start the columns before the batch, if they are known
   * @param stored the names of all columns that the table has had
   * @param matters whether stale values in a column must be reported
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
      } else if (current != null && makesStale(current, run, runs, true)) {
        cutoff = Optional.of(run.time());
        superseded.addAll(passed);
        superseded.remove(id(run.columns()));
      }
      current = run;
      run.columns().forEach(column -> seen.add(ColumnNames.fold(column.name())));
    }
    for (EventFacts.Run run : late) {
      if (makesStale(run, Objects.requireNonNull(current), runs, false)) {
        outdated.add(id(run.columns()));
      }
    }
  }

  /** Returns the id of a layout (a list of columns), which is the same in every JVM. */
  static int id(List<SourceColumn> columns) {
    return columns.stream()
        .map(column -> List.of(column.name(), column.type(), column.unit()))
        .toList()
        .hashCode();
  }

  EventFacts.@Nullable Run current() {
    return current;
  }

  /** Returns the time of the schema change. A row whose latest event is older is stale. */
  Optional<EventTime> cutoff() {
    return cutoff;
  }

  /** Returns the old layouts that arrived late. A row whose latest event has one is stale too. */
  Set<Integer> outdated() {
    return outdated;
  }

  /** Returns all layouts from before the change, whether their events arrived late or not. */
  Set<Integer> superseded() {
    return new HashSet<>(Sets.union(superseded, outdated));
  }

  /** Describes the changes for an error message. Empty if no change makes rows stale. */
  String cause() {
    return causes.stream().distinct().collect(Collectors.joining(", and "));
  }

  /** Returns the columns that {@link #cause} names. */
  Set<String> columns() {
    return columns;
  }

  /** Whether the run predates the known one, as from a lagging partition or after a restart. */
  private static boolean isOlder(EventFacts.Run run, EventFacts.Run known) {
    return run.time().compareTo(known.time()) < 0
        || (!run.snapshot()
            && run.place().isBefore(known.place())
            && run.changed() <= known.changed());
  }

  private boolean makesStale(
      EventFacts.Run older, EventFacts.Run newer, List<EventFacts.Run> all, boolean isNext) {
    Map<String, SourceColumn> before = new HashMap<>();
    older.columns().forEach(column -> before.put(ColumnNames.fold(column.name()), column));
    Map<String, SourceColumn> dropped = new TreeMap<>(before);
    newer.columns().forEach(column -> dropped.remove(ColumnNames.fold(column.name())));
    // Columns that were taken from the table's schema are not in the database's order.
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
            "appeared when %s disappeared, as in a rename"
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
