package io.giveway.utilities.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.http.ssl.SSLContexts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The registry's client, against a server on loopback that answers as Confluent's API is documented
 * to.
 */
class SchemaRegistryTest {
  private static final String PATH = "/subjects/orders/versions/latest";
  private final Map<String, String> options = new HashMap<>();
  private final List<String> credentials = new CopyOnWriteArrayList<>();
  private final AtomicInteger failures = new AtomicInteger();
  private HttpServer server;

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void referencesAreResolvedByTheFirstRegistryThatAnswersWithAPasswordThatHasASlash()
      throws IOException {
    serve(HttpServer.create());
    failures.set(1);
    assertThat(
            fetch(
                "http://127.0.0.1:%d, http://u:a/b+c@127.0.0.1:%d/"
                    .formatted(Jvm.freePorts(1).get(0), server.getAddress().getPort())))
        .contains("\"name\":\"User\"", "city");
    assertThat(credentials).hasSize(3).containsOnly("Basic dTphL2IrYw==");
    failures.set(99);
    assertThatThrownBy(() -> fetch("http://u:s3/cret@127.0.0.1:" + server.getAddress().getPort()))
        .hasMessageContaining("status 503")
        .hasMessageNotContaining("cret");
  }

  @Test
  void tlsWithATrustStoreAndABearerToken(@TempDir Path folder) throws Exception {
    File store = folder.resolve("store.p12").toFile();
    assertThat(
            new ProcessBuilder(
                    System.getProperty("java.home") + "/bin/keytool",
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=registry",
                    "-ext",
                    "san=ip:127.0.0.1",
                    "-storepass",
                    "s3cret",
                    "-keystore",
                    store.toString())
                .start()
                .waitFor())
        .isZero();
    HttpsServer secure = HttpsServer.create();
    secure.setHttpsConfigurator(
        new HttpsConfigurator(
            SSLContexts.custom()
                .loadKeyMaterial(
                    KeyStore.getInstance(store, "s3cret".toCharArray()), "s3cret".toCharArray())
                .build()));
    serve(secure);
    String address = "https://127.0.0.1:" + server.getAddress().getPort();
    assertThatThrownBy(() -> fetch(address)).hasMessageContaining("ssl.truststore.location");
    options.putAll(
        Map.of(
            "schema.registry.ssl.truststore.location",
            store.toString(),
            "schema.registry.ssl.truststore.password",
            "s3cret",
            "bearer.auth.token",
            "t0ken"));
    assertThat(fetch(address)).contains("city");
    assertThat(credentials).containsOnly("Bearer t0ken");
  }

  private String fetch(String addresses) {
    return new SchemaRegistry(Settings.of(options))
        .fetch("the registry", SchemaRegistry.roots(addresses), PATH)
        .orElseThrow();
  }

  private void serve(HttpServer made) throws IOException {
    server = made;
    Map<String, Object> answers =
        Map.of(
            PATH,
            Map.of(
                "schema",
                record("Order", "user", "User"),
                "references",
                List.of(Map.of("subject", "a user", "version", 2))),
            "/subjects/a user/versions/2",
            Map.of("schema", record("User", "city", "string")));
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          credentials.add(exchange.getRequestHeaders().getFirst("Authorization"));
          boolean fails = failures.getAndDecrement() > 0;
          exchange.sendResponseHeaders(fails ? 503 : 200, 0);
          exchange
              .getResponseBody()
              .write(
                  Json.format(fails ? Map.of() : answers.get(exchange.getRequestURI().getPath()))
                      .getBytes(UTF_8));
          exchange.close();
        });
    server.start();
  }

  private static String record(String name, String field, String type) {
    return Json.format(
        Map.of(
            "type",
            "record",
            "name",
            name,
            "fields",
            List.of(Map.of("name", field, "type", type))));
  }
}
