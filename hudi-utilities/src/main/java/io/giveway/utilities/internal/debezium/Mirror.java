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

/** Reads a round of Debezium's events for a table. */
public final class Mirror {
  /** The cure where the table's key or a column's type would have to change. */
  static final String NEW_TABLE =
      "Start a new table with auto.offset.reset=latest, and then have the connector take a new snapshot";

  /**
   * What a round writes.
   *
   * @param events in place of those that were read; empty if those will do
   * @param deletes Hudi's keys of stored rows that are to go
   * @param key the table's columns that hold the database's primary key, if it has them all
   * @param state what the commit is to carry
   */
  public record Result(
      Optional<Dataset<Row>> events,
      Optional<Dataset<Row>> deletes,
      List<String> key,
      Map<String, String> state) {}

  /**
   * Where a round stands in its topic.
   *
   * @param from the checkpoint before it
   * @param until the one after it
   * @param caughtUp whether it reads to the topic's end
   * @param last whether no further input is to be waited for
   */
  public record Span(String from, String until, boolean caughtUp, boolean last) {}

  private final MirrorTable table;
  private final MirrorState before;
  private final StructType known;
  private final ChangeData data;

  /** {@code known} are the types that the events' columns have so far. */
  public Mirror(
      ChangeData messages, MirrorTable table, StructType known, Map<String, String> state) {
    this.table = table;
    this.before = MirrorState.of(state);
    this.known = known;
    Settings settings = table.settings();
    String types = settings.get(StreamerOptions.LOGICAL_TYPES);
    // Transformers that have run under Hudi's streamer expect its types.
    boolean takenOver = known.isEmpty() && !table.columns().isEmpty();
    // A key generator that is told the unit of a column goes on getting numbers.
    boolean counts =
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
                counts ? Set.copyOf(table.partitionFields()) : Set.of(),
                table.isMirror(),
                before.key()));
  }

  public SourceData data() {
    return data;
  }

  /**
   * Once {@link #data} has been read.
   *
   * @param kept gets what has to be closed at the end of the round
   * @throws MoreInputException if the table would differ from the database
   */
  public Result apply(ValidatedRows read, Lineage lineage, Span span, Consumer<RowCache> kept) {
    EventFacts facts = data.facts();
    List<String> fields = sourceKey(facts);
    List<String> key =
        Stream.of(fields, table.key())
            .map(names -> columns(names, read.type()))
            .filter(found -> !found.isEmpty())
            .findFirst()
            .orElse(List.of());
    MirrorRound round = new MirrorRound(data.connector(), table, read.type(), key, lineage);
    SchemaChanges schema =
        new SchemaChanges(
            data.connector(),
            startingSchema(),
            List.of(known.fieldNames()),
            facts.runs,
            name -> table.isMirror() && round.matters(name));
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
            : round.highestStored();
    EventTime truncated = ObjectUtils.max(before.truncated(), facts.truncated);
    MirrorRound.Outcome outcome =
        round.run(
            read,
            facts,
            new MirrorRound.Past(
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
    List<String> passed = columns(fields, read.type()).stream().map(lineage.passed()::get).toList();
    return new Result(
        outcome.events(),
        outcome.deletes(),
        passed.contains(null) ? List.of() : passed,
        Map.of(MirrorState.KEY, after.json()));
  }

  /**
   * Hudi cannot change a table's key, so rows that a new primary key tells apart could become one.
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

  /** A table from before this state was kept has its columns to go by. */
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

  /** The columns of some fields; none unless all are there. */
  private static List<String> columns(List<String> fields, StructType type) {
    List<Integer> found =
        fields.stream().map(field -> ColumnNames.find(field, List.of(type.fields()))).toList();
    return found.contains(-1)
        ? List.of()
        : found.stream().map(column -> type.fields()[column].name()).toList();
  }

  static BadInputException keyChanged(Collection<? extends Collection<String>> keys) {
    return new BadInputException(
        "The database's primary key has changed: the messages have the keys %s. A Hudi table keeps its key. Nothing of this round was committed. %s."
            .formatted(
                keys.stream().map(Object::toString).collect(Collectors.joining(" and ")),
                NEW_TABLE));
  }
}
