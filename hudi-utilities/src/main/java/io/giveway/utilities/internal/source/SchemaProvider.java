package io.giveway.utilities.internal.source;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Failures;
import io.giveway.utilities.internal.cli.ConfigFiles;
import io.giveway.utilities.internal.cli.StockClasses;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.AvroSchemas;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/** Supplies the schemas for {@code --schemaprovider-class}. They are read again for each batch. */
public final class SchemaProvider {
  public static final OptionGroup PROPERTIES = new OptionGroup();
  public static final Setting<String> SOURCE_URL =
      declare("registry.url", "The registry URL of the input's schema.");
  private static final Setting<String> TARGET_URL =
      declare("registry.targetUrl", "The registry URL of the transformed rows' schema.");
  private static final Setting<String> SOURCE_FILE =
      declare("source.schema.file", "The file of the input's Avro schema.");
  private static final Setting<String> TARGET_FILE =
      declare("target.schema.file", "The file of the transformed rows' Avro schema.");

  private static final Map<String, String> SHORT_NAMES =
      Map.of(
          "FilebasedSchemaProvider",
          "file",
          "SchemaRegistryProvider",
          "registry",
          "NullTargetSchemaRegistryProvider",
          "source-registry",
          "ProtoClassBasedSchemaProvider",
          "infer",
          "RowBasedSchemaProvider",
          "infer");

  private final String kind;
  private final String sourceKey;
  private final Settings settings;
  private final Configuration hadoop;
  private final SchemaRegistry registry;

  public SchemaProvider(String provider, Settings settings, Configuration hadoop) {
    this.kind = StockClasses.shortName(provider, "schema", SHORT_NAMES);
    this.sourceKey = (kind.equals("file") ? SOURCE_FILE : SOURCE_URL).key();
    this.settings = settings;
    this.hadoop = hadoop;
    this.registry = new SchemaRegistry(settings);
    if (!SHORT_NAMES.containsValue(kind)) {
      throw new GivewayException(
          "--schemaprovider-class %s is not supported. Use FilebasedSchemaProvider or SchemaRegistryProvider, or leave the flag out to infer the schema."
              .formatted(provider));
    }
    if (kind.equals("infer") && settings.find(SOURCE_FILE).isPresent()) {
      LoggerFactory.getLogger(SchemaProvider.class)
          .warn(
              "{}: option {} has no effect without --schemaprovider-class file",
              settings.text("hoodie.table.name").orElse(""),
              SOURCE_FILE.key());
    }
    source();
    target();
  }

  public Optional<StructType> source() {
    return sourceText().map(text -> parse(sourceKey, text));
  }

  /**
   * Returns the schema to write. If empty, the rows keep the schema that the transformers return.
   */
  public Optional<StructType> target() {
    return targetText().map(text -> parse(targetKey(), text));
  }

  public Optional<String> targetText() {
    return settings
        .text(targetKey())
        .filter(given -> kind.equals("file") || kind.equals("registry"))
        .map(given -> read(targetKey()));
  }

  public Optional<String> sourceText() {
    return kind.equals("infer") ? Optional.empty() : Optional.of(read(sourceKey));
  }

  public SchemaRegistry registry() {
    return registry;
  }

  private String targetKey() {
    return (kind.equals("file") ? TARGET_FILE : TARGET_URL).key();
  }

  private static Setting<String> declare(String name, String doc) {
    return PROPERTIES.text(StreamerOptions.STOCK_PREFIX + "schemaprovider." + name, "", doc);
  }

  private String read(String key) {
    String place = StreamerOptions.require(settings, key, "the location of the Avro schema");
    if (kind.equals("file")) {
      return ConfigFiles.text(new Path(place), hadoop, key);
    }
    int subject = place.lastIndexOf("/subjects/");
    Optional<String> schema =
        subject < 0
            ? registry.fetch(key, List.of(place), "")
            : registry.fetch(key, SchemaRegistry.roots(place), place.substring(subject));
    return schema.orElseThrow(
        () ->
            new GivewayException(
                "The registry has no schema at the URL in %s. Correct the subject or its version."
                    .formatted(key)));
  }

  private StructType parse(String key, String text) {
    try {
      StructType type = AvroSchemas.type(new Schema.Parser().parse(text));
      return settings.is(KafkaColumns.OPTION, "true") ? KafkaColumns.addTo(type) : type;
    } catch (RuntimeException e) {
      throw new GivewayException(
          "Option %s does not point to a valid Avro record schema: %s. Correct the schema."
              .formatted(key, Failures.describe(e)));
    }
  }
}
