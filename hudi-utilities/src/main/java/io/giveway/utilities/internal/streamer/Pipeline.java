package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.table.internal.adapter.batch.Deletes;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.debezium.ChangeData;
import io.giveway.utilities.internal.debezium.Connector;
import io.giveway.utilities.internal.debezium.Mirror;
import io.giveway.utilities.internal.debezium.MirrorTable;
import io.giveway.utilities.internal.rows.AvroSchemas;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.rows.KnownColumns;
import io.giveway.utilities.internal.rows.RowCheck;
import io.giveway.utilities.internal.rows.RowValidator;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.rows.ValidatedRows;
import io.giveway.utilities.internal.shim.Lineage;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceReader;
import io.giveway.utilities.internal.table.StoredRows;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.util.Lazy;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a batch's records to rows for the table: schema, transformers, and the check of each row.
 */
final class Pipeline {
  /** The key in a commit's metadata of the schema that was inferred from the input. */
  static final String SCHEMA = "giveway.stream.schema";

  private static final String DEBEZIUM = "DebeziumAvroPayload";
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

  private final SparkSession spark;
  private final StreamSetup setup;
  private final Settings settings;
  private final StreamJob job;
  private final SourceReader source;
  private final Transformers transformers;
  private final Set<String> reported = new HashSet<>();

  /**
   * What a round begins with.
   *
   * @param last whether no further input is to be waited for
   */
  record Start(
      Optional<GuardedTable> table, Map<String, String> state, Position position, boolean last) {}

  /**
   * What the steps of a round share.
   *
   * @param direct whether the input's columns are the table's
   * @param stored the table's rows; empty while it has none
   */
  private record Round(
      SourceBatch fetched,
      Start start,
      Optional<StructType> target,
      boolean direct,
      StructType columns,
      Optional<Supplier<Dataset<Row>>> stored,
      RoundRows rows) {}

  Pipeline(SparkSession spark, StreamSetup setup, StreamJob job, SourceReader source) {
    this.spark = spark;
    this.setup = setup;
    this.settings = setup.settings();
    this.job = job;
    this.source = source;
    this.transformers = job.chain();
  }

  RoundRows run(SourceBatch fetched, Start start) {
    Optional<StructType> target = job.schemas().target();
    StructType columns = schemaOf(start.table());
    Supplier<Dataset<Row>> stored =
        Lazy.lazily(() -> spark.read().format("hudi").load(setup.to().setup().path()))::get;
    RoundRows rows = new RoundRows();
    boolean done = false;
    try {
      run(
          new Round(
              fetched,
              start,
              target,
              transformers.isEmpty() && target.isEmpty(),
              columns,
              Optional.of(stored).filter(unused -> !columns.isEmpty()),
              rows));
      done = true;
      return rows;
    } finally {
      if (!done) {
        rows.close();
      }
    }
  }

  private void run(Round round) {
    RoundRows rows = round.rows();
    KnownColumns columns = known(round);
    Optional<Mirror> mirror =
        Optional.of(round.fetched().data())
            .filter(ChangeData.class::isInstance)
            .map(data -> mirror(round, (ChangeData) data, columns));
    ValidatedRows read =
        read(round, mirror.map(Mirror::data).orElse(round.fetched().data()), columns);
    if (read.type().isEmpty()) {
      return;
    }
    Optional<Mirror.Result> mirrored =
        mirror.map(
            found ->
                found.apply(
                    read,
                    transformers.isEmpty() ? Lineage.identity(read.type()) : lineage(read.rows()),
                    new Mirror.Span(
                        round.start().position().checkpoint().orElse(""),
                        round.fetched().next().checkpoint().orElse(""),
                        round.fetched().lag() == 0,
                        round.start().last()),
                    rows::keep));
    mirrored.ifPresent(
        result -> {
          rows.state().putAll(result.state());
          result.events().ifPresent(rows::replaceRows);
          result.deletes().ifPresent(keys -> rows.deleteKeys(keys, Optional.empty()));
        });
    if (transformers.hasDms() && setup.isUpsert()) {
      rows.replaceRows(
          DmsChanges.inOrder(
              rows.rows(),
              setup.keys(),
              setup.identity(List.of(read.type().fieldNames())),
              setup.ordering()));
    }
    if (!round.direct() && (!rows.isEmpty() || round.fetched().gone().isPresent())) {
      Dataset<Row> changed = transformers.apply(rows.rows());
      StructType result = round.target().orElse(changed.schema());
      setup.checkColumns(result);
      String origin =
          "a transformed row of the round that ends at checkpoint "
              + round.fetched().next().checkpoint().orElse("");
      report(
          rows.addStage(
              resultValidator(result)
                  .validate(new SourceData.Typed(changed, functions.lit(origin)), result)),
          "the target schema does not have these fields");
    }
    if (rows.written().rowCount() > 0) {
      place(round, mirrored);
    }
    round
        .fetched()
        .gone()
        .filter(gone -> round.stored().isPresent())
        .ifPresent(gone -> delete(round, gone, columns));
  }

  private KnownColumns known(Round round) {
    Optional<StructType> given =
        job.schemas()
            .source()
            .filter(type -> !job.isEnveloped())
            .map(type -> transformers.hasDms() ? DmsChanges.withOp(type) : type);
    StructType inferred = stored(round.start().state());
    return new KnownColumns(
        given.orElseGet(
            () ->
                round.direct()
                    ? (StructType) ColumnNames.withOwners(round.columns(), inferred)
                    : inferred),
        given.isPresent(),
        setup.keys(),
        transformers.hasDms()
            ? ListUtils.union(setup.named(), List.of(DmsChanges.OP))
            : setup.named(),
        transformers.hasDms() ? DmsChanges.OP : "");
  }

  private ValidatedRows read(Round round, SourceData data, KnownColumns columns) {
    RowValidator validator = inputValidator(round, columns);
    Consumer<StructType> check = round.direct() ? setup::checkColumns : type -> {};
    if (columns.fixed()) {
      check.accept(columns.known());
    }
    ValidatedRows read =
        round
            .rows()
            .addStage(
                columns.fixed()
                    ? validator.validate(data, columns.known())
                    : validator.evolve(
                        data,
                        new StoredColumns(
                            spark,
                            setup,
                            round.direct(),
                            round.target().isEmpty() && job.readsTable()),
                        check));
    if (!columns.fixed()) {
      round
          .rows()
          .state()
          .put(SCHEMA, Json.versioned().put("schema", read.type().json()).toString());
      if (read.hasFractionInKey()
          || (round.direct() && round.start().state().containsKey(KeySpellings.FRACTIONS))) {
        KeySpellings.check(read.rows(), round.stored(), setup.keys());
        round.rows().state().put(KeySpellings.FRACTIONS, Json.versioned().toString());
      }
    }
    report(
        read,
        columns.fixed()
            ? "the source schema does not have these fields"
            : "these fields have had no value yet, or are inside a map");
    return read;
  }

  private Mirror mirror(Round round, ChangeData data, KnownColumns columns) {
    // Without transformers, a target schema says which types the events are to have.
    StructType known =
        round.target().filter(type -> transformers.isEmpty()).orElse(columns.known());
    return new Mirror(
        data,
        new MirrorTable(
            settings,
            round.stored(),
            round.columns(),
            setup.keys(),
            setup.partitionFields(),
            setup.hasPayload(DEBEZIUM),
            round.direct()),
        known,
        round.start().state());
  }

  private Lineage lineage(Dataset<Row> rows) {
    return Lineage.of(rows, transformers.apply(rows));
  }

  /** Moves the rows of a database whose partition has changed. */
  private void place(Round round, Optional<Mirror.Result> mirrored) {
    Dataset<Row> rows = round.rows().rows();
    List<String> columns = List.of(rows.columns());
    MovedRows moves;
    if (round.fetched().data() instanceof ChangeData events
        && columns.contains(Connector.OPERATION)
        && setup.hasPayload(DEBEZIUM)) {
      Column operation = functions.col(Connector.OPERATION);
      moves =
          new MovedRows(
              setup,
              operation.eqNullSafe("d"),
              operation.eqNullSafe("u"),
              events.connector().placeColumns());
    } else if (columns.contains(DmsChanges.OP) && setup.hasPayload(DmsChanges.PAYLOAD)) {
      Column operation = functions.col(DmsChanges.OP);
      moves =
          new MovedRows(
              setup,
              operation.eqNullSafe("D"),
              operation.eqNullSafe("U"),
              transformers.hasDms() ? List.of() : setup.ordering());
    } else if (job.readsDatabase() && mirrored.isEmpty()) {
      moves = new MovedRows(setup, functions.lit(false), functions.lit(false), setup.ordering());
    } else {
      return;
    }
    moves
        .place(
            rows,
            round.stored(),
            () ->
                mirrored
                    .map(Mirror.Result::key)
                    .orElseGet(() -> source.key(round.start().position()).orElse(List.of())),
            round.rows()::keep)
        .ifPresent(
            placed -> {
              round.rows().replaceRows(placed.rows());
              placed.deletes().ifPresent(keys -> round.rows().deleteKeys(keys, Optional.empty()));
            });
  }

  /** The rows that the source has lost take the way that they once took, and so show their keys. */
  private void delete(Round round, SourceBatch.Gone gone, KnownColumns columns) {
    RoundRows rows = round.rows();
    ValidatedRows old =
        rows.keep(inputValidator(round, columns).setAsideBad(gone.rows(), rows.read().type()));
    if (!round.direct()) {
      StructType result = rows.written().type();
      old =
          rows.keep(
              resultValidator(result)
                  .setAsideBad(
                      new SourceData.Typed(transformers.apply(old.rows()), functions.lit("")),
                      result));
    }
    if (gone.allOthers()) {
      rows.deleteKeys(
          StoredRows.hudiKeys(round.stored().orElseThrow().get()), Optional.of(old.rows()));
    } else if (old.rowCount() > 0) {
      rows.delete(Deletes.of(old.rows()));
    }
  }

  private RowValidator inputValidator(Round round, KnownColumns columns) {
    return new RowValidator(
        spark, settings, columns, round.direct() ? required() : RowCheck.NOTHING);
  }

  private RowValidator resultValidator(StructType type) {
    return new RowValidator(
        spark, settings, new KnownColumns(type, true, setup.keys(), setup.named(), ""), required());
  }

  private RowCheck required() {
    return new RowCheck(
        setup.keys(),
        setup.isUpsert() ? setup.ordering() : List.of(),
        settings.is(StreamSetup.OPERATION, "bulk_insert")
            ? List.of(HoodieRecord.HOODIE_IS_DELETED_FIELD)
            : List.of());
  }

  /**
   * The event time of each source partition. Transformers drop the column that tells them apart, so
   * they run on each partition in turn.
   */
  EventTimes times(RoundRows rows, SourceBatch fetched) {
    if (rows.written().rowCount() == 0
        || settings.find(PartitionOptions.EVENT_TIME_FIELD).isEmpty()) {
      return EventTimes.NONE;
    }
    if (fetched.partitions().isEmpty()
        || settings.find(PartitionOptions.SOURCE_FIELD).isPresent()) {
      return EventTimes.of(rows.written().rows(), settings);
    }
    Dataset<Row> all = rows.read().withSources().drop(ValidatedRows.NOTES);
    Dataset<Row> sourced =
        transformers.isEmpty()
            ? all
            : fetched.partitions().stream()
                .map(one -> transform(all, one))
                .reduce(Dataset::union)
                .orElseThrow();
    Settings bySource =
        settings.with(Map.of(PartitionOptions.SOURCE_FIELD.key(), ValidatedRows.SOURCE));
    return new EventTimes(EventTimes.of(sourced, bySource).greatest(), fetched.waiting());
  }

  private Dataset<Row> transform(Dataset<Row> all, String partition) {
    Dataset<Row> own = all.where(functions.col(ValidatedRows.SOURCE).equalTo(partition));
    return transformers
        .apply(own.drop(ValidatedRows.SOURCE))
        .withColumn(ValidatedRows.SOURCE, functions.lit(partition));
  }

  private void report(ValidatedRows rows, String reason) {
    List<String> unseen =
        rows.ignored().stream()
            .filter(name -> reported.size() < 1000 && reported.add(name))
            .toList();
    if (!unseen.isEmpty()) {
      LOG.warn(
          "{}: {}, so they are not written: {}", job.name(), reason, String.join(", ", unseen));
    }
  }

  private static StructType schemaOf(Optional<GuardedTable> table) {
    return table
        .map(found -> found.config().getSchema())
        .filter(text -> !text.isEmpty())
        .map(text -> new org.apache.avro.Schema.Parser().parse(text))
        .filter(schema -> schema.getType() == org.apache.avro.Schema.Type.RECORD)
        .map(AvroSchemas::type)
        .orElse(new StructType());
  }

  static StructType stored(Map<String, String> state) {
    return Optional.ofNullable(state.get(SCHEMA))
        .map(text -> Json.checked(Json.parse(text), "The stored schema").path("schema").asText())
        .map(schema -> (StructType) DataType.fromJson(schema))
        .orElse(new StructType());
  }
}
