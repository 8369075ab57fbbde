package io.giveway.utilities.internal.debezium;

import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.rows.ValidatedRows;
import io.giveway.utilities.internal.shim.Lineage;
import io.giveway.utilities.internal.shim.RowCache;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns one batch of Debezium events into the changes to write to a table. */
public final class Mirror {
  /** The advice for when the table's key or a column's type would have to change. */
  static final String NEW_TABLE =
      "Start a new table with auto.offset.reset=latest, and then have the connector take a new snapshot";

  /**
   * What a batch writes.
   *
   * @param events the events to write instead of those that were read; empty to keep those
   * @param deletes the Hudi keys of the stored rows to delete
   * @param key the table's columns for the database's primary key; empty unless it has them all
   * @param state the metadata to store in the commit
   */
  public record Result(
      Optional<Dataset<Row>> events,
      Optional<Dataset<Row>> deletes,
      List<String> key,
      Map<String, String> state) {}

  /**
   * The range of the topic that a batch covers, between two checkpoints.
   *
   * @param caughtUp whether the batch reaches the end of the topic
   * @param last whether the streamer has stopped waiting for more input
   */
  public record Span(String from, String until, boolean caughtUp, boolean last) {}

  private final MirrorTable table;
  private final MirrorState before;
  private final StructType known;
  private final ChangeData data;

  /** {@code known} has the types that the events' columns have had so far. */
  public Mirror(
      ChangeData messages, MirrorTable table, StructType known, Map<String, String> state) {
    this.table = table;
    this.before = MirrorState.of(state);
    this.known = known;
    Settings settings = table.settings();
    String types = settings.get(StreamerOptions.LOGICAL_TYPES);
    // Transformers that were written for Hudi's streamer expect its column types.
    boolean takenOver = known.isEmpty() && !table.columns().isEmpty();
    // A timestamp key generator that is configured with a unit must keep receiving numbers.
    boolean numericTimes =
        settings
            .under(
                "hoodie.keygen.timebased.timestamp.type",
                "hoodie.deltastreamer.keygen.timebased.timestamp.type")
            .values()
            .stream()
            .anyMatch(type -> !type.matches("(?i)DATE_STRING|MIXED"));
    this.data =
        messages.with(
            new ChangeEvents.Reading(
                messages.connector(),
                known,
                types.equals("stock") || (types.equals("auto") && takenOver),
                numericTimes ? Set.copyOf(table.partitionFields()) : Set.of(),
                table.isMirror(),
                before.key()));
  }

  public SourceData data() {
    return data;
  }

  /**
   * Works out what to write. Call it after {@link #data} has been read.
   *
   * @param kept receives the caches to close at the end of the batch
   * @throws MoreInputException if the table would differ from the database
   */
  public Result apply(ValidatedRows read, Lineage lineage, Span span, Consumer<RowCache> kept) {
    EventFacts facts = data.facts();
    List<String> fields = sourceKey(facts);
    List<String> primaryKey = columns(fields, read.type());
    List<String> key = primaryKey.isEmpty() ? columns(table.key(), read.type()) : primaryKey;
    MirrorBatch batch = new MirrorBatch(data.connector(), table, read.type(), key, lineage);
    SchemaChanges schema =
        new SchemaChanges(
            data.connector(),
            startingSchema(),
            List.of(known.fieldNames()),
            facts.runs,
            name -> table.isMirror() && batch.matters(name));
    long began = Math.max(before.snapshotBegan(), facts.snapshotFirst);
    began = began == 0 && facts.snapshotEarliest != Long.MAX_VALUE ? facts.snapshotEarliest : began;
    boolean ended =
        began > 0
            && (facts.snapshotLast >= began
                || (before.snapshotEnded() && began == before.snapshotBegan()));
    boolean checksSnapshot = ended && span.caughtUp() && read.rowCount() > 0;
    LogPlace highest =
        before.checkpoint().equals(span.from()) && !span.from().isEmpty()
            ? before.highest()
            : batch.highestStored();
    EventTime truncated = ObjectUtils.max(before.truncated(), facts.truncated);
    MirrorBatch.Outcome outcome =
        batch.run(
            read,
            facts,
            new MirrorBatch.Past(
                highest,
                before.raised(),
                truncated,
                !truncated.equals(before.truncated()),
                checksSnapshot ? began : 0),
            schema,
            span.last(),
            kept);
    MirrorState after =
        new MirrorState(
            span.until(),
            facts.highest(highest).plus(outcome.raised()),
            before.raised() || outcome.raised() > 0,
            fields,
            schema.current(),
            truncated,
            checksSnapshot ? 0 : began,
            ended && !checksSnapshot);
    List<String> passed = primaryKey.stream().map(lineage.passed()::get).toList();
    return new Result(
        outcome.events(),
        outcome.deletes(),
        passed.contains(null) ? List.of() : passed,
        Map.of(MirrorState.KEY, after.json()));
  }

  /**
   * Returns the message key's fields, and throws if a mirror's key has changed. Hudi cannot change
   * a table's key, so rows that differ only in the new primary key could be merged.
   */
  private List<String> sourceKey(EventFacts facts) {
    Set<Set<String>> all = new LinkedHashSet<>();
    Stream.concat(Stream.of(before.key()), facts.keys.stream())
        .filter(key -> !key.isEmpty())
        .forEach(key -> all.add(new LinkedHashSet<>(key)));
    if (all.size() > 1 && table.isMirror()) { // guard: new-primary-key
      throw keyChanged(all);
    }
    return all.size() == 1 ? List.copyOf(all.iterator().next()) : List.of();
  }

  /** Returns the columns before this batch. Falls back to the table's if no state is stored. */
  private EventFacts.@Nullable Run startingSchema() {
    List<SourceColumn> columns =
        Stream.of(known.fieldNames())
            .filter(name -> !Connector.isOfEvent(name))
            .map(name -> SourceColumn.of(name, ConnectType.UNKNOWN))
            .toList();
    return before.schema() != null
            || columns.isEmpty()
            || table.rows().isEmpty()
            || !before.checkpoint().isEmpty()
        ? before.schema()
        : new EventFacts.Run(columns, EventTime.FIRST, LogPlace.START, 0, false, Set.of());
  }

  /** Returns the column name of each field, or an empty list if any column is missing. */
  private static List<String> columns(List<String> fields, StructType type) {
    List<Integer> found =
        fields.stream().map(field -> ColumnNames.find(field, List.of(type.fields()))).toList();
    return found.contains(-1)
        ? List.of()
        : found.stream().map(column -> type.fields()[column].name()).toList();
  }

  static BadInputException keyChanged(Collection<? extends Collection<String>> keys) {
    return new BadInputException(
        "The database's primary key has changed: the messages have the keys %s. A Hudi table cannot change its key. Nothing of this batch was committed. %s."
            .formatted(
                keys.stream().map(Object::toString).collect(Collectors.joining(" and ")),
                NEW_TABLE));
  }
}
