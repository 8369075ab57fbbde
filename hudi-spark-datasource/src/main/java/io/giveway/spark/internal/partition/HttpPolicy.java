package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.PartitionEvent;
import io.giveway.spark.internal.session.Web;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** POSTs each event as JSON. No message of it holds the address or a header: both may be secret. */
final class HttpPolicy implements PartitionCommitPolicy {
  private final HttpRequest.Builder request;
  private final Duration timeout;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  HttpPolicy(Settings settings) {
    this.timeout = settings.get(PartitionOptions.HTTP_TIMEOUT);
    try {
      this.request =
          Web.request(settings.get(PartitionOptions.HTTP_URL))
              .header("Content-Type", "application/json");
    } catch (IllegalArgumentException e) {
      throw new GivewayException(
          "Policy http needs an address that begins with http:// or https://. Set it in %s."
              .formatted(PartitionOptions.HTTP_URL.key()));
    }
    settings
        .under(PartitionOptions.HTTP_HEADER)
        .forEach(
            (key, value) -> {
              try {
                request.setHeader(key.substring(PartitionOptions.HTTP_HEADER.length()), value);
              } catch (IllegalArgumentException e) {
                throw new GivewayException(
                    "Option %s is no header that a request may have. Check its name, and that its value is one line."
                        .formatted(key));
              }
            });
  }

  @Override
  public void commit(PartitionEvent event) throws IOException, InterruptedException {
    int status =
        Web.send(
                client,
                request
                    .copy()
                    .setHeader("Idempotency-Key", event.id())
                    .POST(
                        HttpRequest.BodyPublishers.ofByteArray(
                            Json.bytes(((Notice) event).toJson())))
                    .build(),
                HttpResponse.BodyHandlers.discarding(),
                timeout)
            .statusCode();
    if (status / 100 != 2) {
      throw new IOException("the receiver answered with status " + status);
    }
  }
}
