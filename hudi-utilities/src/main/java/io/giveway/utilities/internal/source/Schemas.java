package io.giveway.utilities.internal.source;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.session.Web;
import io.giveway.utilities.internal.cli.SmallFiles;
import io.giveway.utilities.internal.rows.AvroSchemas;
import io.giveway.utilities.internal.rows.BadInput;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/** The schemas that {@code --schemaprovider-class} gives. They are read anew for each round. */
public final class Schemas {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Map<String, String> SHORT =
      Map.of(
          "FilebasedSchemaProvider",
          "file",
          "SchemaRegistryProvider",
          "registry",
          "RowBasedSchemaProvider",
          "infer");

  private final String kind;
  private final Settings settings;
  private final Configuration hadoop;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public Schemas(String provider, Settings settings, Configuration hadoop) {
    this.kind =
        SHORT.getOrDefault(StringUtils.removeStart(provider, Inputs.STOCK + "schema."), provider);
    this.settings = settings;
    this.hadoop = hadoop;
    if (!SHORT.containsValue(kind)) {
      throw new GivewayException(
          "--schemaprovider-class %s is not supported. Use FilebasedSchemaProvider or SchemaRegistryProvider, or leave the flag out to infer the schema."
              .formatted(provider));
    }
    if (kind.equals("infer") && settings.text(StockKeys.SOURCE_FILE).isPresent()) {
      LoggerFactory.getLogger(Schemas.class)
          .warn(
              "Option {} has no effect without --schemaprovider-class file", StockKeys.SOURCE_FILE);
    }
    source();
    target();
  }

  public Optional<StructType> source() {
    return sourceText()
        .map(
            text ->
                parse(kind.equals("file") ? StockKeys.SOURCE_FILE : StockKeys.SOURCE_URL, text));
  }

  /** What the rows are written as, if that is not what the transformers make of the source's. */
  public Optional<StructType> target() {
    String key = kind.equals("file") ? StockKeys.TARGET_FILE : StockKeys.TARGET_URL;
    return settings
        .text(key)
        .filter(given -> !kind.equals("infer"))
        .map(given -> parse(key, read(key)));
  }

  Optional<String> sourceText() {
    return kind.equals("infer")
        ? Optional.empty()
        : Optional.of(read(kind.equals("file") ? StockKeys.SOURCE_FILE : StockKeys.SOURCE_URL));
  }

  /**
   * Empty if the registry has no such schema. No message holds the address, which may have a
   * password.
   */
  Optional<String> fetch(String what, String address) {
    try {
      HttpRequest.Builder request = Web.request(address);
      settings
          .text("basic.auth.user.info")
          .or(() -> settings.text("schema.registry.basic.auth.user.info"))
          .ifPresent(user -> Web.authorized(request, user));
      HttpResponse<String> response =
          Web.send(client, request.build(), HttpResponse.BodyHandlers.ofString(), TIMEOUT);
      JsonNode answer = Json.parse(response.body());
      // Any other 404 means a wrong address, which must not turn all messages into rejects.
      if (response.statusCode() == 404 && answer.path("error_code").asInt() / 100 == 404) {
        return Optional.empty();
      }
      return Optional.of(
          Json.text(answer, "schema")
              .orElseThrow(
                  () -> new IOException("status " + response.statusCode() + ", and no schema")));
    } catch (IllegalArgumentException e) {
      throw new GivewayException(
          "The address of %s must begin with http:// or https://. Correct it.".formatted(what));
    } catch (IOException e) {
      throw new BadInput(
          "Cannot get a schema from %s: %s. Check its address and credentials."
              .formatted(what, e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HoodieException("Interrupted while asking " + what, e);
    }
  }

  private String read(String key) {
    String place = StockKeys.require(settings, key, "where the Avro schema is");
    return kind.equals("file")
        ? SmallFiles.text(new org.apache.hadoop.fs.Path(place), hadoop, key)
        : fetch(key, place)
            .orElseThrow(
                () ->
                    new GivewayException(
                        "The registry has no schema at %s. Correct the subject or its version."
                            .formatted(key)));
  }

  private static StructType parse(String key, String text) {
    try {
      return AvroSchemas.type(new Schema.Parser().parse(text));
    } catch (RuntimeException e) {
      throw new GivewayException(
          "Option %s gives no Avro schema of a record: %s. Correct the schema."
              .formatted(key, Failures.describe(e)));
    }
  }
}
