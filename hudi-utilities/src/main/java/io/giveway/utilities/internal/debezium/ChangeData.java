package io.giveway.utilities.internal.debezium;

import io.giveway.utilities.internal.rows.KnownColumns;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/** The Debezium messages of one batch, as input for a {@link Mirror}. */
public final class ChangeData implements SourceData {
  /** Creates the event reader of one task. */
  public interface Readers extends Supplier<ChangeEvents>, Serializable {}

  private final SparkSession spark;
  private final Function<Readers, JavaRDD<SourceRecord>> messages;
  private final ChangeEvents.Reading reading;
  private @Nullable CollectionAccumulator<EventFacts> gathered;

  public ChangeData(
      SparkSession spark, Connector connector, Function<Readers, JavaRDD<SourceRecord>> messages) {
    this(
        spark,
        messages,
        new ChangeEvents.Reading(connector, new StructType(), false, Set.of(), false, List.of()));
  }

  private ChangeData(
      SparkSession spark,
      Function<Readers, JavaRDD<SourceRecord>> messages,
      ChangeEvents.Reading reading) {
    this.spark = spark;
    this.messages = messages;
    this.reading = reading;
  }

  public Connector connector() {
    return reading.connector();
  }

  @Override
  public JavaRDD<SourceRecord> records(KnownColumns columns) {
    CollectionAccumulator<EventFacts> facts = spark.sparkContext().collectionAccumulator();
    ChangeEvents.Reading how = reading;
    gathered = facts;
    return messages.apply(
        () -> {
          EventFacts own = new EventFacts();
          facts.add(own); // Spark sends it to the driver when the task ends.
          return new ChangeEvents(how, own);
        });
  }

  @Override
  public StructType notes() {
    return ChangeEvents.NOTES;
  }

  ChangeData with(ChangeEvents.Reading how) {
    return new ChangeData(spark, messages, how);
  }

  /** Returns the facts that the latest pass over {@link #records} collected. */
  EventFacts facts() {
    return Objects.requireNonNull(gathered).value().stream()
        .reduce(new EventFacts(), EventFacts::add);
  }
}
