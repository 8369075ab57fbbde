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

/** The checked job of one table. */
record StreamJob(
    String name,
    StreamFlags flags,
    Map<String, String> given,
    StreamSetup setup,
    ChosenSource source,
    Transformers chain,
    SchemaProvider schemas) {
  private static final String IDLE_ROUNDS = "max.rounds.without.new.data.to.shutdown";

  /**
   * What differs from table to table.
   *
   * @param name with its database; by default it comes from the options
   * @param given the properties
   * @param forced options that win over those
   */
  record Table(
      Optional<String> name,
      String path,
      Map<String, String> given,
      Map<String, String> forced,
      List<String> transformers) {}

  /** Needs no Spark. Throws with all refusals, also those that it was given. */
  static StreamJob of(StreamFlags flags, Table table, Configuration hadoop, Refusals refusals) {
    List<SourceFactory> factories =
        ServiceLoader.load(SourceFactory.class).stream().map(ServiceLoader.Provider::get).toList();
    Optional<ChosenSource> source =
        refusals.attempt(() -> ChosenSource.of(flags.source, factories));
    table
        .transformers()
        .forEach(
            name -> refusals.check(() -> new Transformers(List.of(name), table.given(), hadoop)));
    Optional<Transformers> chain =
        refusals.attempt(() -> new Transformers(table.transformers(), table.given(), hadoop));
    StreamerProperties.check(
        table.given(),
        factories,
        source,
        chain.filter(Transformers::hasCustom).isPresent(),
        refusals);
    Map<String, String> options = StreamerProperties.normalise(table.given());
    if (!options.getOrDefault(IDLE_ROUNDS, "1").matches("[1-9]\\d{0,8}")) {
      refusals.add("Option %s must be a whole number, 1 or more.".formatted(IDLE_ROUNDS));
    }
    if (source.filter(found -> found.factory().knowsKey(found.name())).isPresent()
        || chain.filter(Transformers::hasDms).isPresent()) {
      // A record index would otherwise keep a row in its first partition.
      options.putIfAbsent("hoodie.record.index.update.partition.path", "true");
    }
    Map<String, String> forced = new HashMap<>(refusals.attempt(flags::flags).orElse(Map.of()));
    forced.putAll(table.forced());
    Optional<StreamSetup> setup =
        refusals.attempt(
            () ->
                StreamSetup.of(
                    table.path(),
                    hadoop,
                    options,
                    forced,
                    source.map(found -> found.factory().merging(found.name())).orElse(Map.of())));
    Settings settings = setup.map(StreamSetup::settings).orElse(Settings.of(options));
    factories.forEach(
        factory -> refusals.check(() -> factory.check(settings, table.path(), hadoop)));
    Optional<SchemaProvider> schemas =
        refusals.attempt(() -> new SchemaProvider(flags.schemaProvider, settings, hadoop));
    if (source.filter(found -> found.factory().knowsKey(found.name())).isEmpty()
        || settings.text("hoodie.table.version").isPresent()
        || !settings.is(StreamSetup.OPERATION, "upsert")) {
      setup.ifPresent(found -> refusals.check(found::requireKey));
    }
    refusals.throwIfAny();
    String name = setup.orElseThrow().name();
    return new StreamJob(
        table
            .name()
            .orElse(
                settings
                    .text("hoodie.database.name")
                    .map(database -> database + "." + name)
                    .orElse(name)),
        flags,
        table.given(),
        setup.orElseThrow(),
        source.orElseThrow(),
        chain.orElseThrow(),
        schemas.orElseThrow());
  }

  boolean isEnveloped() {
    return source.factory().hasEnvelope(source.name());
  }

  /** Whether the source is a table, in a database or of Hudi. */
  boolean readsTable() {
    return source.factory().knowsKey(source.name());
  }

  boolean readsDatabase() {
    return source.factory().readsDatabase(source.name());
  }

  /** {@code watch} is empty for a dry run. */
  void run(SparkSession spark, StopSignal stop, Optional<Watch> watch, Consumer<String> print) {
    StreamSetup typed =
        schemas
            .targetText()
            .or(() -> schemas.sourceText().filter(text -> chain.isEmpty() && !isEnveloped()))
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
          new Streamer(spark, keyed.get(), pipeline, start, rules(), stop, watch.get())) {
        if (flags.continuous) {
          streamer.runUntilStopped(input, Duration.ofSeconds(flags.interval), print);
        } else {
          streamer.runOnce(input, print);
        }
      }
    }
  }

  /** A continuous run waits for the first row that shows it. */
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

  private Streamer.Rules rules() {
    return new Streamer.Rules(
        flags.retry ? flags.retries : 0,
        Duration.ofSeconds(flags.retrySeconds),
        flags.termination.isEmpty()
            ? Long.MAX_VALUE
            : Long.parseLong(given.getOrDefault(IDLE_ROUNDS, "3")),
        flags.emptyCommits,
        flags.emptySync);
  }
}
