package io.giveway.utilities.internal.streamer;

import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.shim.StopSignal;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SchemaProvider;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** The validated streaming job of one table. */
record StreamJob(
    String name,
    StreamFlags flags,
    Map<String, String> given,
    StreamSetup setup,
    ChosenSource source,
    Transformers chain,
    SchemaProvider schemas) {
  private static final String MAX_IDLE_FETCHES = "max.rounds.without.new.data.to.shutdown";

  /**
   * The settings that differ from table to table.
   *
   * @param name the table's name with its database; if empty, it comes from the options
   * @param given the properties as the user wrote them
   * @param forced options that override the properties
   */
  record Table(
      Optional<String> name,
      String path,
      Map<String, String> given,
      Map<String, String> forced,
      List<String> transformers) {}

  /** Validates a job without Spark. Throws with all errors, including those in {@code refusals}. */
  static StreamJob of(StreamFlags flags, Table table, Configuration hadoop, Refusals refusals) {
    List<SourceFactory> factories =
        ServiceLoader.load(SourceFactory.class).stream().map(ServiceLoader.Provider::get).toList();
    Optional<ChosenSource> source =
        refusals.attempt(() -> ChosenSource.of(flags.source, factories));
    for (String name : table.transformers()) {
      refusals.check(() -> new Transformers(List.of(name), table.given(), hadoop));
    }
    Optional<Transformers> chain =
        refusals.attempt(() -> new Transformers(table.transformers(), table.given(), hadoop));
    boolean customTransformer = chain.filter(Transformers::hasCustom).isPresent();
    StreamerProperties.check(table.given(), factories, source, customTransformer, refusals);
    Map<String, String> options = StreamerProperties.normalise(table.given());
    if (!options.getOrDefault(MAX_IDLE_FETCHES, "1").matches("[1-9]\\d{0,8}")) {
      refusals.add("Option %s must be a whole number, 1 or more.".formatted(MAX_IDLE_FETCHES));
    }
    boolean sourceKnowsKey = source.filter(ChosenSource::knowsKey).isPresent();
    if (sourceKnowsKey || chain.filter(Transformers::hasDms).isPresent()) {
      // A record index would otherwise keep a row in its first partition.
      options.putIfAbsent("hoodie.record.index.update.partition.path", "true");
    }
    Map<String, String> forced = new HashMap<>(refusals.attempt(flags::flags).orElse(Map.of()));
    forced.putAll(table.forced());
    Map<String, String> merging =
        source.map(found -> found.factory().merging(found.name())).orElse(Map.of());
    Optional<StreamSetup> setup =
        refusals.attempt(() -> StreamSetup.of(table.path(), hadoop, options, forced, merging));
    Settings settings = setup.map(StreamSetup::settings).orElse(Settings.of(options));
    factories.forEach(
        factory -> refusals.check(() -> factory.check(settings, table.path(), hadoop)));
    Optional<SchemaProvider> schemas =
        refusals.attempt(() -> new SchemaProvider(flags.schemaProvider, settings, hadoop));
    if (!sourceKnowsKey
        || settings.text("hoodie.table.version").isPresent()
        || !settings.is(StreamSetup.OPERATION, "upsert")) {
      setup.ifPresent(found -> refusals.check(found::requireKey));
    }
    refusals.throwIfAny();
    String database = settings.text("hoodie.database.name").map(name -> name + ".").orElse("");
    return new StreamJob(
        table.name().orElse(database + setup.orElseThrow().name()),
        flags,
        table.given(),
        setup.orElseThrow(),
        source.orElseThrow(),
        chain.orElseThrow(),
        schemas.orElseThrow());
  }

  /** Runs the job. {@code watch} is empty for a dry run. */
  void run(SparkSession spark, StopSignal stop, Optional<Watch> watch, Consumer<String> print) {
    StreamSetup typed =
        schemas
            .targetText()
            .or(() -> schemas.sourceText().filter(text -> chain.isEmpty() && !source.hasEnvelope()))
            .map(setup::withSchema)
            .orElse(setup);
    Checkpoints.Flags start =
        new Checkpoints.Flags(
            Optional.ofNullable(flags.checkpoint), Optional.ofNullable(flags.ignoreCheckpoint));
    OptionalLong limit =
        flags.sourceLimit == Long.MAX_VALUE
            ? OptionalLong.empty()
            : OptionalLong.of(flags.sourceLimit);
    try (SourceReader input =
        source.open(
            new SourceFactory.Context(
                spark, name, typed.settings(), given, schemas, limit, !chain.isEmpty()))) {
      Optional<StreamSetup> keyed =
          typed.lacksKey()
              ? key(input, start, stop).map(key -> typed.withKey(key, Sessions.hadoop(spark)))
              : Optional.of(typed);
      if (keyed.isEmpty()) {
        print.accept("no new input");
        return;
      }
      Pipeline pipeline = new Pipeline(spark, keyed.get(), this, input);
      if (watch.isEmpty()) {
        new DryRun(spark, keyed.get(), print).show(source.name(), input, start, pipeline);
        return;
      }
      try (Streamer streamer =
          new Streamer(spark, keyed.get(), pipeline, start, flags, stop, watch.get())) {
        if (flags.continuous) {
          streamer.runUntilStopped(input, maxIdleFetches(), print);
        } else {
          streamer.runOnce(input, print);
        }
      }
    }
  }

  /** Asks the source for its key. A continuous run waits for the first row that shows the key. */
  private Optional<List<String>> key(SourceReader input, Checkpoints.Flags start, StopSignal stop) {
    Position from = new Position(start.reset(), "");
    Optional<List<String>> key = input.key(from);
    while (key.isEmpty()
        && flags.continuous
        && !flags.dryRun
        && flags.termination.isEmpty()
        && !stop.isAsked()) {
      stop.pause(Duration.ofSeconds(1));
      key = input.key(from);
    }
    return key;
  }

  private long maxIdleFetches() {
    return flags.termination.isEmpty()
        ? Long.MAX_VALUE
        : Long.parseLong(given.getOrDefault(MAX_IDLE_FETCHES, "3"));
  }
}
