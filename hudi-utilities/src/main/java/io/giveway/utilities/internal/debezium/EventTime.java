package io.giveway.utilities.internal.debezium;

import java.io.Serializable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/**
 * When the connector made an event. It orders the events of different Kafka partitions.
 *
 * @param number the event's {@link LogPlace#number}, which breaks ties within a millisecond
 */
record EventTime(long processed, long number) implements Comparable<EventTime>, Serializable {
  static final EventTime FIRST = new EventTime(0, 0);

  @Override
  public int compareTo(EventTime other) {
    return processed == other.processed
        ? Long.compare(number, other.number)
        : Long.compare(processed, other.processed);
  }

  /** Matches the rows whose event came before this time. */
  Column isAfterRow(Connector connector) {
    Column time = functions.coalesce(functions.col(Connector.PROCESSED), functions.lit(0L));
    return time.lt(processed)
        .or(
            time.equalTo(processed)
                .and(functions.coalesce(connector.number(), functions.lit(0L)).lt(number)));
  }
}
