package io.giveway.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.giveway.table.internal.util.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server on loopback that keeps the events which it is sent. */
public final class Receiver implements AutoCloseable {
  /** As a status: never answer. */
  public static final int HANG = 0;

  private final HttpServer server;
  private final List<JsonNode> tries = new CopyOnWriteArrayList<>();
  private final List<JsonNode> accepted = new CopyOnWriteArrayList<>();
  private volatile int status = 200;

  public Receiver() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::receive);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/events";
  }

  public void answer(int next) {
    status = next;
  }

  /** Each request's body, with its {@code X-Token} header as the field {@code token}. */
  public List<JsonNode> tries() {
    return tries;
  }

  /** The accepted events, as their partitions, with a {@code !} after a late one. */
  public List<String> partitions() {
    return accepted.stream()
        .map(
            event -> event.path("partition").asText() + (event.path("late").asBoolean() ? "!" : ""))
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void receive(HttpExchange exchange) throws IOException {
    int answer = status;
    JsonNode event =
        ((ObjectNode) Json.parse(exchange.getRequestBody().readAllBytes()))
            .put("token", exchange.getRequestHeaders().getFirst("X-Token"));
    tries.add(event);
    if (answer == 200) {
      accepted.add(event);
    }
    if (answer != HANG) {
      exchange.sendResponseHeaders(answer, -1);
      exchange.close();
    }
  }
}
