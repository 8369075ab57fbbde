package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.PartitionEvent;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.support.HttpCalls;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Json;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** POSTs each event as JSON. Error messages omit the URL and the headers, which may be secret. */
final class HttpPolicy implements PartitionCommitPolicy {
  private final HttpRequest.Builder request;
  private final Duration timeout;

  HttpPolicy(Settings settings) {
    this.timeout = settings.get(PartitionOptions.HTTP_TIMEOUT);
    try {
      this.request =
          HttpCalls.request(settings.get(PartitionOptions.HTTP_URL))
              .header("Content-Type", "application/json");
    } catch (IllegalArgumentException e) {
      throw new GivewayException(
          "Policy http needs a URL that begins with http:// or https://. Set it in %s."
              .formatted(PartitionOptions.HTTP_URL.key()));
    }
    settings.under(PartitionOptions.HTTP_HEADER).forEach(this::addHeader);
  }

  @Override
  public void commit(PartitionEvent event) throws IOException, InterruptedException {
    byte[] body = Json.bytes(((PolicyEvent) event).toJson());
    HttpRequest post =
        request
            .copy()
            .setHeader("Idempotency-Key", event.id())
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    int status = HttpCalls.send(post, HttpResponse.BodyHandlers.discarding(), timeout).statusCode();
    if (status / 100 != 2) {
      throw new IOException("the receiver answered with status " + status);
    }
  }

  private void addHeader(String option, String value) {
    try {
      request.setHeader(option.substring(PartitionOptions.HTTP_HEADER.length()), value);
    } catch (IllegalArgumentException e) {
      throw new GivewayException(
          "Option %s is not a valid HTTP request header. Check its name, and that its value is one line."
              .formatted(option));
    }
  }
}
