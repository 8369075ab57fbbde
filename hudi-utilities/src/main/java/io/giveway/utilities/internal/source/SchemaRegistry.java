package io.giveway.utilities.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.support.HttpCalls;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.rows.BadInputException;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.http.ssl.SSLContextBuilder;
import org.apache.http.ssl.SSLContexts;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.util.Lazy;

/** A schema registry client that takes Confluent's properties. Errors never show the address. */
public final class SchemaRegistry {
  /** Matches the registry's property keys. Their values hold secrets, so do not pass them on. */
  public static final String PROPERTIES = "(schema\\.registry|basic\\.auth|bearer\\.auth)\\..*";

  private static final String PREFIX = "schema.registry.";
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int TRIES = 3;
  private static final int MAX_REFERENCES = 1000;

  private final Settings settings;
  private final Lazy<HttpClient> client = Lazy.lazily(this::client);

  public SchemaRegistry(Settings settings) {
    this.settings = settings;
    for (String kind : List.of("basic", "bearer")) {
      String key = kind + ".auth.credentials.source";
      if (property(key)
          .filter(source -> !source.matches("URL|USER_INFO|STATIC_TOKEN"))
          .isPresent()) {
        throw new GivewayException(
            "Option %s names an unsupported source of credentials. Give the password in the URL or in basic.auth.user.info, or a token in bearer.auth.token."
                .formatted(key));
      }
    }
  }

  /** Returns the base URLs of the registries, in the order in which they are tried. */
  public static List<String> roots(String addresses) {
    return Stream.of(addresses.split(",\\s*(?=https?://)", -1))
        .map(
            address ->
                StringUtils.removeEnd(
                    StringUtils.substringBefore(address.strip(), "/subjects/"), "/"))
        .toList();
  }

  /**
   * Returns the schema at a path with its references inlined, or empty if there is no such schema.
   *
   * @param what names the registry in errors
   */
  public Optional<String> fetch(String what, List<String> roots, String path) {
    try {
      Schema.Parser parser = new Schema.Parser();
      return resolve(roots, path, parser, new HashSet<>()).map(Schema::toString);
    } catch (IllegalArgumentException e) {
      throw new GivewayException(
          "The address of %s must begin with http:// or https://, and its token must be one line. Correct them."
              .formatted(what));
    } catch (IOException | AvroRuntimeException e) {
      throw new BadInputException(
          "Cannot get an Avro schema from %s: %s. Check its address and credentials."
              .formatted(what, e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HoodieException("Interrupted while asking " + what, e);
    }
  }

  private Optional<Schema> resolve(
      List<String> roots, String path, Schema.Parser parser, Set<String> seen)
      throws IOException, InterruptedException {
    JsonNode answer = ask(roots, path);
    if (!answer.has("schema")) {
      return Optional.empty();
    }
    for (JsonNode reference : answer.path("references")) {
      String subject =
          URLEncoder.encode(reference.path("subject").asText(), UTF_8).replace("+", "%20");
      String other = "/subjects/" + subject + "/versions/" + reference.path("version").asInt();
      if (seen.add(other)
          && (seen.size() > MAX_REFERENCES || resolve(roots, other, parser, seen).isEmpty())) {
        throw new IOException(
            "the referenced schema %s is missing, or there are over %d references"
                .formatted(other, MAX_REFERENCES));
      }
    }
    return Optional.of(parser.parse(answer.path("schema").asText()));
  }

  /** Tries each registry in order. If all fail, tries them all again after a pause. */
  private JsonNode ask(List<String> roots, String path) throws IOException, InterruptedException {
    String failure = "";
    for (int tries = 0; tries < TRIES; tries++) {
      TimeUnit.MILLISECONDS.sleep(500L * tries);
      for (String root : roots) {
        try {
          HttpResponse<String> response =
              HttpCalls.send(
                  client.get(),
                  request(root + path),
                  HttpResponse.BodyHandlers.ofString(),
                  TIMEOUT);
          JsonNode answer = Json.parse(response.body());
          // Any other 404 means a wrong address, which must not turn all messages into rejects.
          if (answer.path("schema").isTextual()
              || (response.statusCode() == 404 && answer.path("error_code").asInt() / 100 == 404)) {
            return answer;
          }
          failure = "status " + response.statusCode() + ", and no schema";
        } catch (IOException e) {
          failure =
              Failures.find(e, SSLException.class).isPresent()
                  ? "TLS has failed; see " + PREFIX + "ssl.truststore.location"
                  : String.valueOf(e.getMessage());
        }
      }
    }
    throw new IOException(failure);
  }

  private HttpRequest request(String address) {
    HttpRequest.Builder request = HttpCalls.request(address);
    property("basic.auth.user.info").ifPresent(user -> HttpCalls.authorized(request, user));
    property("bearer.auth.token")
        .ifPresent(token -> request.setHeader("Authorization", "Bearer " + token));
    property("bearer.auth.logical.cluster")
        .ifPresent(id -> request.setHeader("target-sr-cluster", id));
    property("bearer.auth.identity.pool.id")
        .ifPresent(id -> request.setHeader("Confluent-Identity-Pool-Id", id));
    return request.build();
  }

  private HttpClient client() {
    try {
      SSLContextBuilder tls = SSLContexts.custom();
      if (settings.text(PREFIX + "ssl.truststore.location").isPresent()) {
        tls.loadTrustMaterial(store("truststore"), null);
      }
      if (settings.text(PREFIX + "ssl.keystore.location").isPresent()) {
        tls.loadKeyMaterial(
            store("keystore"), secret("key").or(() -> secret("keystore")).orElse(new char[0]));
      }
      return HttpCalls.client()
          .sslContext(
              settings.under(PREFIX + "ssl.").isEmpty() ? SSLContext.getDefault() : tls.build())
          .build();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new GivewayException(
          "The key store or trust store in %sssl.* cannot be opened: %s. Give JKS or PKCS12 files, and their passwords."
              .formatted(PREFIX, e.getMessage()));
    }
  }

  private KeyStore store(String name) throws IOException, GeneralSecurityException {
    return KeyStore.getInstance(
        new File(settings.text(PREFIX + "ssl." + name + ".location").orElseThrow()),
        secret(name).orElse(null));
  }

  private Optional<char[]> secret(String name) {
    return settings.text(PREFIX + "ssl." + name + ".password").map(String::toCharArray);
  }

  private Optional<String> property(String name) {
    return settings.text(name).or(() -> settings.text(PREFIX + name));
  }
}
