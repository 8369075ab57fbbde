package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.cli.OptionsCommand;
import io.giveway.utilities.internal.cli.PropertiesFile;
import io.giveway.utilities.internal.config.StreamerOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/**
 * The tables of Hudi's multi-table streamer, from its properties and its folder of further
 * properties.
 */
record TableList(
    Map<String, String> common,
    Map<String, String> forced,
    String folder,
    Optional<String> pathPrefix,
    Configuration hadoop) {
  private static final String INGESTION = StreamerOptions.STOCK_PREFIX + "ingestion.";
  static final String TRANSFORMERS = StreamerOptions.STOCK_PREFIX + "transformer.class";
  private static final String REGISTRY = StreamerOptions.STOCK_PREFIX + "schemaprovider.registry.";

  /** Each as {@code database.table}. */
  List<String> names() {
    return Settings.split(
            StreamerOptions.require(
                settings(Map.of()),
                INGESTION + "tablesToBeIngested",
                "a list such as shop.orders,shop.users"))
        .stream()
        .map(name -> name.contains(".") ? name : "default." + name)
        .distinct()
        .toList();
  }

  /** {@code transformers} are those of the flag. */
  StreamJob.Table table(String name, List<String> transformers) {
    String file =
        settings(Map.of())
            .text(INGESTION + name + ".configFile")
            .orElse(folder + "/" + name.replace('.', '_') + "_config.properties");
    Settings own = settings(PropertiesFile.read(file, hadoop));
    String path =
        own.text(INGESTION + "targetBasePath")
            .or(() -> pathPrefix.map(prefix -> prefix + "/" + name.replace('.', '/')))
            .orElseThrow(
                () ->
                    new GivewayException(
                        "Give --base-path-prefix, or set %stargetBasePath in %s."
                            .formatted(INGESTION, file)));
    Map<String, String> given = new HashMap<>(own.asMap());
    Map.of("url", "sourceUrlSuffix", "targetUrl", "targetUrlSuffix")
        .forEach(
            (url, suffix) ->
                own.text(REGISTRY + "baseUrl")
                    .ifPresent(
                        base ->
                            own.text(REGISTRY + "urlSuffix")
                                .or(() -> own.text(REGISTRY + suffix))
                                .ifPresent(
                                    end ->
                                        given.putIfAbsent(
                                            REGISTRY + url,
                                            base
                                                + StreamerOptions.require(
                                                    own,
                                                    StreamerOptions.STOCK_PREFIX
                                                        + "source.kafka.topic",
                                                    "the topic to read")
                                                + end))));
    given.keySet().removeIf(TableList::isOwn);
    given.putIfAbsent("hoodie.metrics.reporter.metricsname.prefix", name);
    return new StreamJob.Table(
        Optional.of(name),
        OptionsCommand.full("the folder of " + name, path, hadoop),
        given,
        Map.of(),
        own.text(TRANSFORMERS).map(Settings::split).orElse(transformers));
  }

  /** Whether only {@code stream-tables} has that property. */
  static boolean isOwn(String key) {
    return key.matches(
        "hoodie\\.(delta)?streamer\\.(ingestion\\..*|transformer\\.class|schemaprovider\\.registry\\.(baseUrl|.*Suffix))");
  }

  private Settings settings(Map<String, String> ofTable) {
    return Settings.of(StreamerProperties.normalise(common))
        .with(StreamerProperties.normalise(ofTable))
        .with(StreamerProperties.normalise(forced));
  }
}
