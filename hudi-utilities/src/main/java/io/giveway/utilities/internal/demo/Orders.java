package io.giveway.utilities.internal.demo;

import com.fasterxml.jackson.databind.ObjectMapper;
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
import java.util.Random;

/** The demo's input: four days of orders, of which the last is still changing. */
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
  private final List<Long> today = new ArrayList<>();
  private final List<String> summaries = new ArrayList<>();

  /** Writes a file for each batch, in the order of their modification times. */
  Orders(Path folder) throws IOException {
    Files.createDirectories(folder);
    ObjectMapper json = new ObjectMapper();
    for (int batch = 0; batch < BATCHES; batch++) {
      List<String> lines = new ArrayList<>();
      for (Order order : batch(batch)) {
        lines.add(json.writeValueAsString(order));
      }
      Path file = Files.write(folder.resolve("batch-%02d.json".formatted(batch)), lines);
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(BATCHES - batch)));
    }
  }

  String summary(long batch) {
    return summaries.get((int) batch);
  }

  /** What the table must hold in the end. */
  Collection<Order> latest() {
    return latest.values();
  }

  private Collection<Order> batch(int batch) {
    Map<Long, Order> orders = new LinkedHashMap<>();
    for (int i = 0; i < CHANGES && !today.isEmpty(); i++) {
      long id = today.get(random.nextInt(today.size()));
      orders.put(id, new Order(id, day(DAYS), random.nextInt(1000), batch));
    }
    int changed = orders.size();
    long next = latest.size();
    // The first batches fill every day with small files.
    for (int day = batch < 3 ? 1 : DAYS; day <= DAYS; day++) {
      for (int i = 0; i < NEW_PER_DAY; i++, next++) {
        orders.put(next, new Order(next, day(day), random.nextInt(1000), batch));
        if (day == DAYS) {
          today.add(next);
        }
      }
    }
    latest.putAll(orders);
    summaries.add(
        "%d new rows, %d updates to %s".formatted(orders.size() - changed, changed, day(DAYS)));
    return orders.values();
  }

  private static String day(int day) {
    return "2026-03-0" + day;
  }
}
