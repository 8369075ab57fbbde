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
import org.apache.avro.Schema;
import org.apache.commons.collections4.ListUtils;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.util.Lazy;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a batch's records into table rows: applies the schema and transformers, and validates. */
final class Pipeline {
  /** The commit metadata key for the schema that was inferred from the input. */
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
   * The table, the stored state and the source position at the start of a batch.
   *
   * @param last whether the streamer has stopped waiting for more input for this batch
   */
  record Start(
      Optional<GuardedTable> table, Map<String, String> state, Position position, boolean last) {}

  /**
   * The values that the steps of one batch share.
   *
   * @param direct whether the input goes to the table without transformers or a target schema
   * @param stored the table's rows; empty before the table has any
   */
  private record BatchContext(
      SourceBatch fetched,
      Start start,
      Optional<StructType> target,
      boolean direct,
      StructType columns,
      Optional<Supplier<Dataset<Row>>> stored,
      BatchRows rows) {}

  Pipeline(SparkSession spark, StreamSetup setup, StreamJob job, SourceReader source) {
    this.spark = spark;
    this.setup = setup;
    this.settings = setup.settings();
    this.job = job;
    this.source = source;
    this.transformers = job.chain();
  }

  BatchRows run(SourceBatch fetched, Start start) {
    Optional<StructType> target = job.schemas().target();
    StructType columns = schemaOf(start.table());
    Optional<Supplier<Dataset<Row>>> stored =
        columns.isEmpty()
            ? Optional.empty()
            : Optional.of(Lazy.lazily(() -> setup.readTable(spark))::get);
    boolean direct = transformers.isEmpty() && target.isEmpty();
    BatchRows rows = new BatchRows();
    try {
      run(new BatchContext(fetched, start, target, direct, columns, stored, rows));
      return rows;
    } catch (Throwable e) {
      rows.close();
      throw e;
    }
  }

  private void run(BatchContext batch) {
    BatchRows rows = batch.rows();
    KnownColumns columns = known(batch);
    Optional<Mirror> mirror =
        batch.fetched().data() instanceof ChangeData events
            ? Optional.of(mirror(batch, events, columns))
            : Optional.empty();
    ValidatedRows read =
        read(batch, mirror.map(Mirror::data).orElse(batch.fetched().data()), columns);
    if (read.type().isEmpty()) {
      return;
    }
    Optional<Mirror.Result> mirrored = mirror.map(found -> applyMirror(batch, found, read));
    if (transformers.hasDms() && setup.isUpsert()) {
      rows.replaceRows(
          DmsChanges.inOrder(
              rows.rows(),
              setup.keys(),
              setup.identity(List.of(read.type().fieldNames())),
              setup.ordering()));
    }
    if (!batch.direct() && (!rows.isEmpty() || batch.fetched().gone().isPresent())) {
      Dataset<Row> changed = transformers.apply(rows.rows());
      StructType result = batch.target().orElse(changed.schema());
      setup.checkColumns(result);
      String origin =
          "a transformed row of the batch that ends at checkpoint "
              + batch.fetched().next().checkpoint().orElse("");
      SourceData data = new SourceData.Typed(changed, functions.lit(origin));
      ValidatedRows validated = rows.addStage(resultValidator(result).validate(data, result));
      warnOfIgnoredFields(validated, "the target schema does not have these fields");
    }
    if (rows.written().rowCount() > 0) {
      moveRows(batch, mirrored);
    }
    if (batch.stored().isPresent()) {
      batch.fetched().gone().ifPresent(gone -> delete(batch, gone, columns));
    }
  }

  private KnownColumns known(BatchContext batch) {
    Optional<StructType> given =
        job.schemas()
            .source()
            .filter(type -> !job.source().hasEnvelope())
            .map(type -> transformers.hasDms() ? DmsChanges.withOp(type) : type);
    StructType inferred = stored(batch.start().state());
    StructType known =
        given.orElseGet(
            () ->
                batch.direct()
                    ? (StructType) ColumnNames.withOwners(batch.columns(), inferred)
                    : inferred);
    if (transformers.hasDms()) {
      List<String> named = ListUtils.union(setup.named(), List.of(DmsChanges.OP));
      return new KnownColumns(known, given.isPresent(), setup.keys(), named, DmsChanges.OP);
    }
    return new KnownColumns(known, given.isPresent(), setup.keys(), setup.named(), "");
  }

  private ValidatedRows read(BatchContext batch, SourceData data, KnownColumns columns) {
    BatchRows rows = batch.rows();
    RowValidator validator = inputValidator(batch, columns);
    Consumer<StructType> check = batch.direct() ? setup::checkColumns : type -> {};
    if (columns.fixed()) {
      check.accept(columns.known());
      ValidatedRows read = rows.addStage(validator.validate(data, columns.known()));
      warnOfIgnoredFields(read, "the source schema does not have these fields");
      return read;
    }
    boolean passesTypes = batch.target().isEmpty() && job.source().knowsKey();
    StoredColumns stored = new StoredColumns(spark, setup, batch.direct(), passesTypes);
    ValidatedRows read = rows.addStage(validator.evolve(data, stored, check));
    rows.state().put(SCHEMA, Json.versioned().put("schema", read.type().json()).toString());
    if (read.hasFractionInKey()
        || (batch.direct() && batch.start().state().containsKey(KeyFormats.FRACTIONS))) {
      KeyFormats.check(read.rows(), batch.stored(), setup.keys());
      rows.state().put(KeyFormats.FRACTIONS, Json.versioned().toString());
    }
    warnOfIgnoredFields(read, "these fields have had no value yet, or are inside a map");
    return read;
  }

  private Mirror mirror(BatchContext batch, ChangeData data, KnownColumns columns) {
    // Without transformers, the target schema determines the types of the events.
    StructType known =
        batch.target().filter(type -> transformers.isEmpty()).orElse(columns.known());
    return new Mirror(
        data,
        new MirrorTable(
            settings,
            batch.stored(),
            batch.columns(),
            setup.keys(),
            setup.partitionFields(),
            setup.hasPayload(DEBEZIUM),
            batch.direct()),
        known,
        batch.start().state());
  }

  private Mirror.Result applyMirror(BatchContext batch, Mirror mirror, ValidatedRows read) {
    BatchRows rows = batch.rows();
    Lineage lineage = transformers.isEmpty() ? Lineage.identity(read.type()) : lineage(read.rows());
    Mirror.Span span =
        new Mirror.Span(
            batch.start().position().checkpoint().orElse(""),
            batch.fetched().next().checkpoint().orElse(""),
            batch.fetched().lag() == 0,
            batch.start().last());
    Mirror.Result result = mirror.apply(read, lineage, span, rows::keep);
    rows.state().putAll(result.state());
    result.events().ifPresent(rows::replaceRows);
    result.deletes().ifPresent(keys -> rows.deleteKeys(keys, Optional.empty()));
    return result;
  }

  private Lineage lineage(Dataset<Row> rows) {
    return Lineage.of(rows, transformers.apply(rows));
  }

  /** Moves database rows whose partition column has changed to their new partition. */
  private void moveRows(BatchContext batch, Optional<Mirror.Result> mirrored) {
    List<String> columns = List.of(batch.rows().rows().columns());
    MovedRows moves;
    if (batch.fetched().data() instanceof ChangeData events
        && columns.contains(Connector.OPERATION)
        && setup.hasPayload(DEBEZIUM)) {
      moves = MovedRows.of(setup, Connector.OPERATION, "d", "u", events.connector().placeColumns());
    } else if (columns.contains(DmsChanges.OP) && setup.hasPayload(DmsChanges.PAYLOAD)) {
      List<String> ordering = transformers.hasDms() ? List.of() : setup.ordering();
      moves = MovedRows.of(setup, DmsChanges.OP, "D", "U", ordering);
    } else if (job.source().readsDatabase() && mirrored.isEmpty()) {
      moves = new MovedRows(setup, functions.lit(false), functions.lit(false), setup.ordering());
    } else {
      return;
    }
    Supplier<List<String>> primaryKey =
        () ->
            mirrored
                .map(Mirror.Result::key)
                .orElseGet(() -> source.key(batch.start().position()).orElse(List.of()));
    moves.apply(batch.rows(), batch.stored(), primaryKey);
  }

  /**
   * Deletes the rows that are gone from the source. To get their keys in the table, it validates
   * and transforms them as it did when they were written.
   */
  private void delete(BatchContext batch, SourceBatch.Gone gone, KnownColumns columns) {
    BatchRows rows = batch.rows();
    ValidatedRows old =
        rows.keep(inputValidator(batch, columns).setAsideBad(gone.rows(), rows.read().type()));
    if (!batch.direct()) {
      StructType result = rows.written().type();
      SourceData changed = new SourceData.Typed(transformers.apply(old.rows()), functions.lit(""));
      old = rows.keep(resultValidator(result).setAsideBad(changed, result));
    }
    if (gone.allOthers()) {
      rows.deleteKeys(
          StoredRows.hudiKeys(batch.stored().orElseThrow().get()), Optional.of(old.rows()));
    } else if (old.rowCount() > 0) {
      rows.delete(Deletes.of(old.rows()));
    }
  }

  private RowValidator inputValidator(BatchContext batch, KnownColumns columns) {
    return new RowValidator(
        spark, settings, columns, batch.direct() ? required() : RowCheck.NOTHING);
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
   * Returns the event time of each source partition. Transformers drop the column that identifies
   * the source partition, so they run on each partition separately.
   */
  EventTimes times(BatchRows rows, SourceBatch fetched) {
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

  private void warnOfIgnoredFields(ValidatedRows rows, String reason) {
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
        .map(text -> new Schema.Parser().parse(text))
        .filter(schema -> schema.getType() == Schema.Type.RECORD)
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
