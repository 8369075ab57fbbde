package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.source.SchemaProvider;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Reads all current rows of a table's source, and applies the streamer's transformers. */
public final class SourceSnapshot {
  private final Map<String, String> given;
  private final Settings settings;
  private final ChosenSource source;
  private final Transformers chain;
  private final SchemaProvider schemas;

  /** {@code name} is the value of {@code --source-class}, or "" to choose by the properties. */
  public SourceSnapshot(
      String name,
      List<String> transformers,
      Map<String, String> properties,
      Configuration hadoop) {
    List<SourceFactory> factories =
        ServiceLoader.load(SourceFactory.class).stream().map(ServiceLoader.Provider::get).toList();
    this.given = new HashMap<>(properties);
    given.keySet().removeIf(TableList::isMultiTableOnly);
    Map<String, String> options = StreamerProperties.normalise(properties);
    List<String> steps =
        Settings.of(options).text(TableList.TRANSFORMERS).map(Settings::split).orElse(transformers);
    options.keySet().removeIf(TableList::isMultiTableOnly);
    this.settings = Settings.of(options);
    boolean hasTable =
        settings.text(StreamerOptions.STOCK_PREFIX + "source.hoodieincr.path").isPresent();
    ChosenSource named =
        ChosenSource.of(name.isEmpty() ? hasTable ? "hudi" : "jdbc" : name, factories);
    this.source = named.hasEnvelope() ? ChosenSource.of("jdbc", factories) : named;
    if (!source.name().matches("jdbc|hudi")) {
      throw new GivewayException(
          "A table can be compared only with the sources jdbc and hudi, not with %s."
              .formatted(name));
    }
    this.chain = new Transformers(steps, given, hadoop);
    if (chain.isEmpty() && settings.text(Transformers.SQL).isPresent()) {
      throw new GivewayException(
          "Option %s is set. Give --transformer-class sql, as for the streamer. If the streamer does not use the query, add --hoodie-conf %1$s="
              .formatted(Transformers.SQL));
    }
    this.schemas = new SchemaProvider("infer", settings, hadoop);
    Refusals refusals = new Refusals();
    StreamerProperties.check(given, factories, Optional.of(source), chain.hasCustom(), refusals);
    refusals.throwIfAny();
  }

  /** Reads the rows. {@code path} and {@code columns} describe the table to compare them with. */
  public Dataset<Row> read(SparkSession spark, String path, StructType columns) {
    try (SourceReader reader =
        source.open(
            new SourceFactory.Context(
                spark, path, settings, given, schemas, OptionalLong.empty(), !chain.isEmpty()))) {
      return chain.apply(
          reader.snapshot(chain.isEmpty() ? columns : new StructType()).orElseThrow());
    }
  }
}
