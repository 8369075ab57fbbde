package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.Source;
import io.giveway.utilities.internal.cli.StockClasses;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.List;

/** The source that {@code --source-class} names: a built-in source, or the user's class. */
record ChosenSource(String name, SourceFactory factory) {
  static ChosenSource of(String given, List<SourceFactory> factories) {
    for (SourceFactory factory : factories) {
      String name = StockClasses.shortName(given, "sources", factory.stockAliases());
      if (factory.names().contains(name)) {
        return new ChosenSource(name, factory);
      }
    }
    List<String> names = factories.stream().flatMap(factory -> factory.names().stream()).toList();
    StockClasses.requireCustom("--source-class", given, names, Source.class);
    return new ChosenSource(given, new CustomSourceFactory());
  }

  SourceReader open(SourceFactory.Context context) {
    return factory.open(name, context);
  }

  boolean hasEnvelope() {
    return factory.hasEnvelope(name);
  }

  /** Returns whether the source is a database table or a Hudi table, which may declare a key. */
  boolean knowsKey() {
    return factory.knowsKey(name);
  }

  boolean readsDatabase() {
    return factory.readsDatabase(name);
  }

  boolean isCustom() {
    return factory instanceof CustomSourceFactory;
  }
}
