package io.giveway.utilities.internal.source;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.utilities.internal.text.CsvOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stock streamer's properties that Giveway has. Any other is refused. */
public final class StockKeys {
  public static final String PREFIX = "hoodie.streamer.";
  public static final String ROOT = PREFIX + "source.dfs.root";
  public static final String SQL = PREFIX + "transformer.sql";
  public static final String SQL_FILE = PREFIX + "transformer.sql.file";
  public static final String KEY_GENERATOR = PREFIX + "keygen.";
  static final String TOPIC = PREFIX + "source.kafka.topic";
  static final String MOST_EVENTS = PREFIX + "kafka.source.maxEvents";
  static final String FAIL_ON_LOSS = PREFIX + "source.kafka.enable.failOnDataLoss";
  static final String COMMIT_OFFSETS = PREFIX + "source.kafka.enable.commit.offset";
  static final String CHECKPOINT_TYPE = PREFIX + "source.kafka.checkpoint.type";
  static final String MIN_PARTITIONS = PREFIX + "source.kafka.minPartitions";
  static final String SOURCE_FILE = PREFIX + "schemaprovider.source.schema.file";
  static final String TARGET_FILE = PREFIX + "schemaprovider.target.schema.file";
  static final String SOURCE_URL = PREFIX + "schemaprovider.registry.url";
  static final String TARGET_URL = PREFIX + "schemaprovider.registry.targetUrl";

  private static final String OLD_PREFIX = "hoodie.deltastreamer.";
  private static final String ANY = ".*";
  private static final String FLAG = "true|false";

  /** With the values that each may have. */
  private static final Map<String, String> KNOWN =
      Map.ofEntries(
          Map.entry(ROOT, ANY),
          Map.entry(TOPIC, ANY),
          Map.entry(SOURCE_FILE, ANY),
          Map.entry(TARGET_FILE, ANY),
          Map.entry(SOURCE_URL, ANY),
          Map.entry(TARGET_URL, ANY),
          Map.entry(MOST_EVENTS, "[1-9]\\d{0,17}"),
          Map.entry(MIN_PARTITIONS, "\\d{1,9}"),
          Map.entry(FAIL_ON_LOSS, FLAG),
          Map.entry(COMMIT_OFFSETS, FLAG),
          Map.entry(CHECKPOINT_TYPE, "string|timestamp"),
          Map.entry(PREFIX + "source.kafka.append.offsets", "false"),
          Map.entry(
              PREFIX + "source.kafka.value.deserializer.class",
              "io.confluent.kafka.serializers.KafkaAvroDeserializer|org.apache.hudi.utilities.deser.KafkaAvroSchemaDeserializer"));

  private StockKeys() {}

  /** The options under their present names, which win over the older ones. */
  public static Map<String, String> normalise(Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    given.forEach(
        (key, value) -> {
          String name =
              key.startsWith(OLD_PREFIX) ? PREFIX + key.substring(OLD_PREFIX.length()) : key;
          options.putIfAbsent(name, value);
          if (name.startsWith(PREFIX)
              && Stream.of(SQL, KEY_GENERATOR, CsvOptions.PREFIX).noneMatch(name::startsWith)) {
            check(key, KNOWN.get(name), value);
          }
        });
    return options;
  }

  public static String require(Settings settings, String key, String meaning) {
    return settings
        .text(key)
        .orElseThrow(
            () ->
                new GivewayException(
                    "Option %s is missing. Set it to %s, with --hoodie-conf or in the file of --props."
                        .formatted(key, meaning)));
  }

  private static void check(String key, @Nullable String pattern, String value) {
    if (pattern == null) {
      throw new GivewayException(
          "Option %s is not supported. Check its spelling, or remove it: docs/migration.md lists those that Giveway has."
              .formatted(key));
    }
    if (!value.strip().matches("(?is)" + pattern)) {
      throw new GivewayException(
          "Option %s is '%s', but must be %s."
              .formatted(
                  key,
                  value,
                  pattern.contains("\\d")
                      ? "a positive whole number"
                      : pattern.replace("|", " or ")));
    }
  }
}
