package io.giveway.utilities.internal.source.kafka;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The next offset of each partition of a topic. */
record Offsets(String topic, Map<Integer, Long> next) {
  /** Parses a checkpoint in the format of Hudi's streamer: {@code topic,0:12,1:34}. */
  static Offsets parse(String topic, String checkpoint) {
    List<String> parts = Settings.split(checkpoint);
    if (parts.size() < 2
        || !parts.get(0).equals(topic)
        || !parts.stream().skip(1).allMatch(part -> part.matches("\\d{1,9}:\\d{1,18}"))) {
      throw new GivewayException(
          "The checkpoint is '%s', which is not a position in topic %2$s. Correct %3$s, or give a position with --checkpoint %2$s,0:0."
              .formatted(checkpoint, topic, KafkaSourceFactory.TOPIC.key()));
    }
    Map<Integer, Long> next = new TreeMap<>();
    parts.stream()
        .skip(1)
        .map(part -> part.split(":", 2))
        .forEach(pair -> next.put(Integer.valueOf(pair[0]), Long.valueOf(pair[1])));
    return new Offsets(topic, next);
  }

  long of(int partition) {
    return next.getOrDefault(partition, 0L);
  }

  /**
   * Advances by at most {@code most} messages, shared evenly among the partitions that have any.
   */
  Offsets towards(Offsets end, long most) {
    Map<Integer, Long> until = new TreeMap<>();
    long left = most;
    for (int partition :
        next.keySet().stream()
            .sorted(Comparator.comparingLong(one -> end.of(one) - of(one)))
            .toList()) {
      long share = Math.min(end.of(partition) - of(partition), left / (next.size() - until.size()));
      until.put(partition, of(partition) + share);
      left -= share;
    }
    return new Offsets(topic, until);
  }

  /** Returns the partitions in which these offsets are behind the other offsets. */
  Set<String> behind(Offsets other) {
    return next.keySet().stream()
        .filter(partition -> of(partition) < other.of(partition))
        .map(String::valueOf)
        .collect(Collectors.toSet());
  }

  long sum() {
    return next.values().stream().mapToLong(Long::longValue).sum();
  }

  String checkpoint() {
    return new TreeMap<>(next)
        .entrySet().stream()
            .map(entry -> entry.getKey() + ":" + entry.getValue())
            .collect(Collectors.joining(",", topic + ",", ""));
  }
}
