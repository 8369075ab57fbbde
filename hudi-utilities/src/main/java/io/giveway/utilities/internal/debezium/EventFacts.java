package io.giveway.utilities.internal.debezium;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.ObjectUtils;

/**
 * What the events of a round show as a whole. Each task gathers its own, and the driver adds them.
 */
final class EventFacts implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * Events with the same columns that follow one another in a Kafka partition.
   *
   * @param time that of the first, like {@code place} and {@code changed}
   * @param hadNull for events without a schema, the columns in which one of them has no value
   */
  record Run(
      List<SourceColumn> columns,
      EventTime time,
      LogPlace place,
      long changed,
      boolean snapshot,
      Set<String> hadNull)
      implements Serializable {}

  final List<Run> runs = new ArrayList<>();

  /** The fields of the messages' keys. */
  final Set<List<String>> keys = new LinkedHashSet<>();

  /** The columns whose value some event may have left out. */
  final Set<String> leftOut = new HashSet<>();

  /** The first and the last place in each file of the log. */
  final Map<String, Span> places = new HashMap<>();

  /** Whether the order of each Kafka partition is that of the log. */
  boolean ordered = true;

  /** Whether a row's primary key has changed. */
  boolean moves;

  EventTime earliest = new EventTime(Long.MAX_VALUE, 0);
  EventTime truncated = EventTime.FIRST;

  /**
   * When the connector made the latest first row of a snapshot, its latest last row, and its
   * earliest row.
   */
  long snapshotFirst;

  long snapshotLast;
  long snapshotEarliest = Long.MAX_VALUE;

  EventFacts add(EventFacts other) {
    runs.addAll(other.runs);
    keys.addAll(other.keys);
    leftOut.addAll(other.leftOut);
    other.places.forEach((file, range) -> places.merge(file, range, Span::plus));
    ordered &= other.ordered;
    moves |= other.moves;
    earliest = ObjectUtils.min(earliest, other.earliest);
    truncated = ObjectUtils.max(truncated, other.truncated);
    snapshotFirst = Math.max(snapshotFirst, other.snapshotFirst);
    snapshotLast = Math.max(snapshotLast, other.snapshotLast);
    snapshotEarliest = Math.min(snapshotEarliest, other.snapshotEarliest);
    return this;
  }

  /** Whether a stored row at that place could win over one of the events. */
  boolean isOutrankedBy(LogPlace place) {
    return places.entrySet().stream()
        .anyMatch(file -> place.outranks(new LogPlace(file.getKey(), file.getValue().min())));
  }

  /** A place that neither the given one nor any event outranks. */
  LogPlace highest(LogPlace start) {
    return places.entrySet().stream()
        .map(file -> new LogPlace(file.getKey(), file.getValue().max()))
        .reduce(start, LogPlace::max);
  }

  /** The least and the greatest of some numbers. */
  record Span(long min, long max) implements Serializable {
    Span plus(Span other) {
      return new Span(Math.min(min, other.min), Math.max(max, other.max));
    }
  }
}
