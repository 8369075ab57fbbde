package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;

/** A test's hold on a {@link UserApp} that runs on a cluster. */
final class User implements AutoCloseable {
  private final Path requests;
  private final Jvm driver;
  private int sent;
  private Map<String, String> passesBefore = Map.of();

  User(Standalone cluster, Path folder, List<String> flags) throws IOException {
    requests = Files.createTempDirectory(folder, "requests");
    List<String> args = new ArrayList<>(flags);
    args.addAll(
        List.of(
            "--conf=spark.scheduler.minRegisteredResourcesRatio=1",
            "--conf=spark.scheduler.maxRegisteredResourcesWaitingTime=3min",
            "--class",
            UserApp.class.getName(),
            Bundle.appJar(folder),
            requests.toString()));
    driver = cluster.submit(args);
  }

  /** Streams each file of the folder as a batch. Returns the sink's metrics. */
  Map<String, String> stream(String input, String table, Map<String, String> options) {
    return ask(new UserApp.Request("stream", table, input, options));
  }

  void write(String input, String table, Map<String, String> options) {
    ask(new UserApp.Request("write", table, input, options));
  }

  /** Runs a statement with those settings of the session. Returns its rows. */
  String sql(String statement, Map<String, String> settings) {
    return ask(new UserApp.Request("sql", "", statement, settings)).get("rows");
  }

  /** Gives all other thresholds their usual values. */
  void lower(Map<Threshold, Integer> limits) {
    Map<String, String> properties = new HashMap<>();
    limits.forEach((threshold, limit) -> properties.put(threshold.property(), limit.toString()));
    passesBefore = ask(new UserApp.Request("thresholds", "", "", properties));
  }

  /**
   * The thresholds that were passed since they were lowered, as {@code driver.<key>} or {@code
   * executors.<key>}.
   */
  Set<String> passed() {
    Map<String, String> before = passesBefore;
    lower(Map.of());
    return passesBefore.keySet().stream()
        .filter(key -> !passesBefore.get(key).equals(before.get(key)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  String log() {
    return driver.err();
  }

  @Override
  public void close() {
    driver.kill();
  }

  private Map<String, String> ask(UserApp.Request request) {
    int number = sent++;
    Path file = requests.resolve(number + ".reply");
    Uncheck.run(() -> UserApp.send(request, requests.resolve(number + ".request")));
    await().atMost(Duration.ofMinutes(10)).until(() -> Files.exists(file) || !driver.isAlive());
    assertThat(file).as(driver::toString).exists();
    Map<String, String> reply = Json.texts(Json.parse(Uncheck.get(() -> Files.readAllBytes(file))));
    assertThat(reply.get("failure")).isNull();
    return reply;
  }
}
