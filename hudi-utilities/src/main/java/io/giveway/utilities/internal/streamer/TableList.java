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

/** The tables of the multi-table streamer, from the common and the per-table properties. */
record TableList(
    Map<String, String> common,
    Map<String, String> forced,
    String folder,
    Optional<String> pathPrefix,
    Configuration hadoop) {
  private static final String INGESTION = StreamerOptions.STOCK_PREFIX + "ingestion.";
  static final String TRANSFORMERS = StreamerOptions.STOCK_PREFIX + "transformer.class";
  private static final String TOPIC = StreamerOptions.STOCK_PREFIX + "source.kafka.topic";
  private static final String REGISTRY = StreamerOptions.STOCK_PREFIX + "schemaprovider.registry.";

  /** Returns the table names, each as {@code database.table}. */
  List<String> names() {
    String key = INGESTION + "tablesToBeIngested";
    String list =
        StreamerOptions.require(settings(Map.of()), key, "a list such as shop.orders,shop.users");
    return Settings.split(list).stream()
        .map(name -> name.contains(".") ? name : "default." + name)
        .distinct()
        .toList();
  }

  /** Reads a table's properties. {@code transformers} apply unless the properties name others. */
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
    registryUrl(own, "sourceUrlSuffix").ifPresent(url -> given.putIfAbsent(REGISTRY + "url", url));
    registryUrl(own, "targetUrlSuffix")
        .ifPresent(url -> given.putIfAbsent(REGISTRY + "targetUrl", url));
    given.keySet().removeIf(TableList::isMultiTableOnly);
    given.putIfAbsent("hoodie.metrics.reporter.metricsname.prefix", name);
    return new StreamJob.Table(
        Optional.of(name),
        OptionsCommand.full("the folder of " + name, path, hadoop),
        given,
        Map.of(),
        own.text(TRANSFORMERS).map(Settings::split).orElse(transformers));
  }

  /** Joins the registry's base URL, the topic and a suffix, if the base and a suffix are set. */
  private static Optional<String> registryUrl(Settings own, String suffixKey) {
    Optional<String> base = own.text(REGISTRY + "baseUrl");
    Optional<String> suffix =
        own.text(REGISTRY + "urlSuffix").or(() -> own.text(REGISTRY + suffixKey));
    if (base.isEmpty() || suffix.isEmpty()) {
      return Optional.empty();
    }
    String topic = StreamerOptions.require(own, TOPIC, "the topic to read");
    return Optional.of(base.get() + topic + suffix.get());
  }

  /** Returns whether the property exists only for {@code stream-tables}. */
  static boolean isMultiTableOnly(String key) {
    return key.matches(
        "hoodie\\.(delta)?streamer\\.(ingestion\\..*|transformer\\.class|schemaprovider\\.registry\\.(baseUrl|.*Suffix))");
  }

  private Settings settings(Map<String, String> ofTable) {
    return Settings.of(StreamerProperties.normalise(common))
        .with(StreamerProperties.normalise(ofTable))
        .with(StreamerProperties.normalise(forced));
  }
}
