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

/** A summary of a batch's events. Each task collects its own, and the driver merges them. */
final class EventFacts implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * Consecutive events of one Kafka partition that have the same columns. {@code time}, {@code
   * place} and {@code changed} (the database's timestamp) belong to the first of them.
   *
   * @param hadNull for events without a schema, the columns that are null in at least one event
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

  /** The distinct field lists of the message keys. */
  final Set<List<String>> keys = new LinkedHashSet<>();

  /** The columns whose TOAST value may be omitted from some event. */
  final Set<String> leftOut = new HashSet<>();

  /** The lowest and the highest position in each log file. */
  final Map<String, Span> places = new HashMap<>();

  /** Whether every Kafka partition has its events in log order. */
  boolean ordered = true;

  /** Whether a row's primary key has changed. */
  boolean moves;

  EventTime earliest = new EventTime(Long.MAX_VALUE, 0);
  EventTime truncated = EventTime.FIRST;

  /**
   * The connector's time of the latest row that begins a snapshot, of the latest row that ends one,
   * and of the earliest snapshot row.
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

  /** Whether a stored row at this log position could win over one of the events. */
  boolean isOutrankedBy(LogPlace place) {
    return places.entrySet().stream()
        .anyMatch(file -> place.outranks(new LogPlace(file.getKey(), file.getValue().min())));
  }

  /** Returns a log position that neither {@code start} nor any event outranks. */
  LogPlace highest(LogPlace start) {
    return places.entrySet().stream()
        .map(file -> new LogPlace(file.getKey(), file.getValue().max()))
        .reduce(start, LogPlace::max);
  }

  /** An inclusive range of numbers. */
  record Span(long min, long max) implements Serializable {
    Span plus(Span other) {
      return new Span(Math.min(min, other.min), Math.max(max, other.max));
    }
  }
}
