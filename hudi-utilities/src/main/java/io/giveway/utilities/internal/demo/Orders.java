package io.giveway.utilities.internal.demo;

import io.giveway.table.internal.util.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;

/** The demo's input: four days of orders, all of which keep changing. */
final class Orders {
  static final String SCHEMA = "id LONG, day STRING, amount LONG, version LONG";
  static final int BATCHES = 10;

  private static final int DAYS = 4;
  private static final int NEW_PER_DAY = 200;
  private static final int CHANGES = 50;

  /** One version of one order. */
  record Order(long id, String day, long amount, long version) {}

  private final Random random = new Random(7);
  private final Map<Long, Order> latest = new HashMap<>();

  private final List<String> summaries = new ArrayList<>();

  /** Writes one file per batch, with increasing modification times. */
  Orders(Path folder) throws IOException {
    Files.createDirectories(folder);

    for (int batch = 0; batch < BATCHES; batch++) {
      List<String> lines = batch(batch).stream().map(Json::format).toList();
      Path file = Files.write(folder.resolve("batch-%02d.json".formatted(batch)), lines);
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(BATCHES - batch)));
    }
  }

  String summary(long batch) {
    return summaries.get((int) batch);
  }

  /** Returns the rows that the table must hold after the last batch. */
  Collection<Order> latest() {
    return latest.values();
  }

  private Collection<Order> batch(int batch) {
    Map<Long, Order> orders = new LinkedHashMap<>();
    for (int i = 0; i < CHANGES && !latest.isEmpty(); i++) {
      long id = random.nextInt(latest.size());
      orders.put(
          id,
          new Order(id, Objects.requireNonNull(latest.get(id)).day(), random.nextInt(1000), batch));
    }
    int changed = orders.size();
    long next = latest.size();
    for (int day = 1; day <= DAYS; day++) {
      for (int i = 0; i < NEW_PER_DAY; i++, next++) {
        orders.put(next, new Order(next, "2026-03-0" + day, random.nextInt(1000), batch));
      }
    }
    latest.putAll(orders);
    summaries.add(
        "%d new rows in %d small files, %d updates"
            .formatted(orders.size() - changed, DAYS, changed));
    return orders.values();
  }
}
