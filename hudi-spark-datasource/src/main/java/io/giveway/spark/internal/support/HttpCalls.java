package io.giveway.spark.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.clustering.GivewayException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** HTTP requests to an address that a user has given. */
public final class HttpCalls {
  private static final HttpClient CLIENT = client().build();

  /**
   * Captures scheme, optional user and password, host, and the rest. A password may hold a slash.
   */
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?i)(https?://)(?:([^/?#]*|[^/:@\\[]+:(?!\\d+[/?#]).*?)@)?(\\[[^]]+]|[^/:?#@]+)((?::\\d+)?(?:[/?#].*)?)");

  private HttpCalls() {}

  public static HttpClient.Builder client() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
  }

  /** Builds a request, moving any user and password to a header. Throws if it is not HTTP. */
  public static HttpRequest.Builder request(String address) {
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches()) {
      throw new IllegalArgumentException("no HTTP address");
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(parts.group(1) + host(parts.group(3)) + parts.group(4)));
    String user = parts.group(2);
    return user == null
        ? request
        : authorized(
            request,
            URLDecoder.decode(
                user.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8));
  }

  /** Resolves a name with an underscore: containers have them, but Java's client refuses them. */
  private static String host(String name) {
    try {
      String address = name.contains("_") ? InetAddress.getByName(name).getHostAddress() : name;
      return address.contains(":") && !address.startsWith("[") ? "[" + address + "]" : address;
    } catch (UnknownHostException e) {
      throw new GivewayException("The host %s is unknown. Correct the address.".formatted(name));
    }
  }

  public static HttpRequest.Builder authorized(
      HttpRequest.Builder request, String userAndPassword) {
    return request.setHeader(
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8)));
  }

  public static <T> HttpResponse<T> send(
      HttpRequest request, HttpResponse.BodyHandler<T> body, Duration timeout)
      throws IOException, InterruptedException {
    return send(CLIENT, request, body, timeout);
  }

  /** Sends a request. The timeout covers the whole exchange, unlike that of {@link HttpRequest}. */
  public static <T> HttpResponse<T> send(
      HttpClient client, HttpRequest request, HttpResponse.BodyHandler<T> body, Duration timeout)
      throws IOException, InterruptedException {
    CompletableFuture<HttpResponse<T>> response = client.sendAsync(request, body);
    try {
      return response.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new IOException("no answer", e.getCause());
    } catch (TimeoutException e) {
      throw new IOException("no answer within " + timeout.toMillis() + " ms");
    } finally {
      response.cancel(true);
    }
  }
}
