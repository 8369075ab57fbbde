package io.giveway.utilities.internal.stream;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.StreamerOptions;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.utilities.internal.rows.AvroSchemas;
import io.giveway.utilities.internal.rows.Columns;
import io.giveway.utilities.internal.rows.Item;
import io.giveway.utilities.internal.rows.Shape;
import io.giveway.utilities.internal.rows.Sieve;
import io.giveway.utilities.internal.rows.Sifted;
import io.giveway.utilities.internal.rows.Trees;
import io.giveway.utilities.internal.source.Fetch;
import io.giveway.utilities.internal.source.Schemas;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a round's records to rows for the table: schema, transformers, and the check of each row.
 */
final class Pipeline {
  /** The key in a commit's metadata of the schema that was inferred for the transformers. */
  static final String SCHEMA = "giveway.stream.schema";

  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

  private final SparkSession spark;
  private final StreamSetup setup;
  private final Settings settings;
  private final Schemas schemas;
  private final Transformers transformers;
  private final Set<String> reported = new HashSet<>();

  /**
   * A round's rows.
   *
   * @param read before the transformers
   * @param written after them; the same if nothing comes between
   * @param state what the commit is to carry for the next round
   */
  record Rows(Sifted read, Sifted written, Map<String, String> state) implements AutoCloseable {
    List<Sifted> stages() {
      return Stream.of(read, written).distinct().toList();
    }

    @Override
    public void close() {
      stages().forEach(Sifted::close);
    }
  }

  Pipeline(SparkSession spark, StreamSetup setup, Schemas schemas, Transformers transformers) {
    this.spark = spark;
    this.setup = setup;
    this.settings = setup.settings();
    this.schemas = schemas;
    this.transformers = transformers;
  }

  Rows run(Fetch fetch, Optional<GuardedTable> table, Map<String, String> state) {
    Optional<StructType> given = schemas.source();
    Optional<StructType> target = schemas.target();
    boolean direct = transformers.isEmpty() && target.isEmpty();
    Columns columns =
        new Columns(
            given.orElseGet(() -> direct ? schemaOf(table) : stored(state)),
            given.isPresent(),
            setup.keys(),
            setup.named());
    JavaRDD<Item> items = fetch.items().apply(columns);
    StructType type =
        given.orElseGet(
            () -> Shape.infer(items, columns, settings.get(StreamerOptions.REJECTS).isEmpty()));
    Sieve.Required required =
        new Sieve.Required(
            setup.keys(),
            settings.is(StreamSetup.OPERATION, "upsert") ? setup.ordering() : List.of());
    if (direct) {
      requireKeys(type);
    }
    Sifted read =
        new Sieve(spark, settings, type, direct ? required : Sieve.Required.NOTHING)
            .sift(spark, items);
    Map<String, String> carried =
        direct || given.isPresent()
            ? Map.of()
            : Map.of(SCHEMA, Json.versioned().put("schema", type.json()).toString());
    if (given.isPresent()) {
      report(read, "source");
    }
    if (direct || read.rowCount() == 0) {
      return new Rows(read, read, carried);
    }
    Dataset<Row> changed = transformers.apply(read.rows());
    StructType result = target.orElse(changed.schema());
    requireKeys(result);
    String origin =
        "a transformed row of the round that ends at checkpoint "
            + fetch.next().checkpoint().orElse("");
    Sifted written =
        new Sieve(spark, settings, result, required).sift(spark, Trees.items(changed, origin));
    report(written, "target");
    return new Rows(read, written, carried);
  }

  /** Each Kafka partition has its own time, so the transformers see them one by one for this. */
  EventTimes times(Rows rows, Fetch fetch) {
    if (rows.written().rowCount() == 0
        || settings.text(PartitionOptions.EVENT_TIME_FIELD.key()).isEmpty()) {
      return EventTimes.NONE;
    }
    if (fetch.sources().isEmpty()
        || settings.text(PartitionOptions.SOURCE_FIELD.key()).isPresent()) {
      return EventTimes.of(rows.written().rows(), settings);
    }
    Dataset<Row> all = rows.read().withSources();
    Dataset<Row> sourced =
        transformers.isEmpty()
            ? all
            : fetch.sources().stream()
                .map(
                    source ->
                        transformers
                            .apply(
                                all.where(functions.col(Sieve.SOURCE).equalTo(source))
                                    .drop(Sieve.SOURCE))
                            .withColumn(Sieve.SOURCE, functions.lit(source)))
                .reduce(Dataset::union)
                .orElseThrow();
    return new EventTimes(
        EventTimes.of(
                sourced, settings.with(Map.of(PartitionOptions.SOURCE_FIELD.key(), Sieve.SOURCE)))
            .greatest(),
        fetch.waiting());
  }

  /** A misspelt key would otherwise turn the whole input into rejects. */
  private void requireKeys(StructType type) {
    for (String field : setup.keys()) {
      if (!type.isEmpty()
          && !List.of(type.fieldNames()).contains(StringUtils.substringBefore(field, "."))) {
        throw new GivewayException(
            "Option %s names %s, which the rows do not have. Use some of: %s."
                .formatted(StreamSetup.KEY, field, String.join(", ", type.fieldNames())));
      }
    }
  }

  private void report(Sifted rows, String schema) {
    List<String> unseen =
        rows.ignored().stream()
            .filter(name -> reported.size() < 1000 && reported.add(name))
            .toList();
    if (!unseen.isEmpty()) {
      LOG.warn(
          "The {} schema does not have these fields, so they are not written: {}",
          schema,
          String.join(", ", unseen));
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
        .map(
            text ->
                (StructType)
                    DataType.fromJson(
                        Json.checked(Json.parse(text), "The stored schema")
                            .path("schema")
                            .asText()))
        .orElse(new StructType());
  }
}
