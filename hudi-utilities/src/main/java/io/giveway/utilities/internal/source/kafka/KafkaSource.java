package io.giveway.utilities.internal.source.kafka;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.source.KafkaColumns;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SchemaRegistry;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.apache.commons.collections4.SetUtils;
import org.apache.hudi.util.Lazy;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Kafka topic. The driver chooses the offsets, and Spark's connector reads the messages. */
final class KafkaSource implements SourceReader {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaSource.class);
  private static final String SERVERS = "bootstrap.servers";
  private static final String RESET = "auto.offset.reset";
  private static final String GROUP = "group.id";
  private static final long DEFAULT_LIMIT = 5_000_000;

  private final SparkSession spark;
  private final Settings settings;
  private final Messages.Content content;
  private final String table;
  private final boolean needsAll;
  private final String topic;
  private final String reset;
  private final long limit;
  private final Map<String, String> client;
  private final KafkaConsumer<byte[], byte[]> consumer;

  /** The start for a table without a checkpoint. It stays fixed while waiting for a message. */
  private @Nullable Offsets initial;

  /** {@code mirrors} says that the topic begins with a snapshot, which a new table needs. */
  KafkaSource(SourceFactory.Context context, Messages.Content content, boolean mirrors) {
    this.spark = context.spark();
    this.settings = context.settings();
    this.table = context.table();
    this.content = content;
    this.needsAll = mirrors && settings.text(RESET).isEmpty();
    this.topic =
        StreamerOptions.require(settings, KafkaSourceFactory.TOPIC.key(), "the topic to read");
    this.reset =
        settings.text(RESET).orElse(mirrors ? "earliest" : "latest").toLowerCase(Locale.ROOT);
    Optional<String> maxEvents = settings.find(KafkaSourceFactory.MAX_EVENTS);
    this.limit = context.limit().orElse(maxEvents.map(Long::parseLong).orElse(DEFAULT_LIMIT));
    StreamerOptions.require(settings, SERVERS, "the brokers' host:port");
    if (!Set.of("earliest", "latest", "group").contains(reset)) {
      throw new GivewayException(
          "Option %s is '%s', but must be earliest, latest or group.".formatted(RESET, reset));
    }
    if (reset.equals("group") || settings.get(KafkaSourceFactory.COMMIT_OFFSETS)) {
      StreamerOptions.require(
          settings, GROUP, "the consumer group whose offsets are read or committed");
    }
    this.client = new HashMap<>(settings.asMap());
    client
        .keySet()
        .removeIf(
            key ->
                key.startsWith("hoodie.")
                    || PartitionOptions.covers(key)
                    || key.matches(SchemaRegistry.PROPERTIES)
                    || key.matches(
                        ".*\\.deserializer|enable.auto.commit|interceptor.classes|" + RESET));
    client.put("allow.auto.create.topics", "false");
    client.putIfAbsent("isolation.level", "read_committed");
    // Only existing messages are read, but the client prefetches and waits for that response before
    // it can seek or close.
    client.putIfAbsent("fetch.max.wait.ms", "10");
    Map<String, Object> own = new HashMap<>(client);
    own.put("enable.auto.commit", "false");
    try {
      this.consumer =
          new KafkaConsumer<>(own, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw new GivewayException(
          "The Kafka client rejected its properties: %s. Correct them."
              .formatted(
                  Failures.find(e, ConfigException.class)
                      .map(Throwable::getMessage)
                      .orElse(e.getMessage())));
    }
  }

  @Override
  public Optional<SourceBatch> fetch(Position from) {
    return fetch(from, 1);
  }

  @Override
  public Optional<SourceBatch> fetch(Position from, long times) {
    List<TopicPartition> partitions = partitions();
    Offsets first = offsets(consumer.beginningOffsets(partitions));
    Offsets end = offsets(consumer.endOffsets(partitions));
    Offsets start = start(from, partitions, first, end);
    Offsets until =
        start.towards(end, limit > Long.MAX_VALUE / times ? Long.MAX_VALUE : limit * times);
    if (from.checkpoint().equals(Optional.of(until.checkpoint()))) {
      return Optional.empty();
    }
    Messages messages =
        new Messages(topic, RecordLimits.of(settings), settings.is(KafkaColumns.OPTION, "true"));
    return Optional.of(
        new SourceBatch(
            content.read(messages, Lazy.lazily(() -> rows(start, until))::get),
            Position.at(until.checkpoint()),
            until.sum() - start.sum(),
            end.sum() - until.sum(),
            start.behind(until),
            until.behind(end),
            Optional.empty()));
  }

  /** Returns the key fields of the next message, or of the latest one if there is no next. */
  @Override
  public Optional<List<String>> key(Position from) {
    List<TopicPartition> partitions = partitions();
    Offsets first = offsets(consumer.beginningOffsets(partitions));
    Offsets end = offsets(consumer.endOffsets(partitions));
    Offsets start = start(from, partitions, first, end);
    Dataset<Row> rows = rows(start.equals(end) ? first : start, end);
    Dataset<Row> withKey = rows.where("key IS NOT NULL");
    List<Row> keyed =
        (start.equals(end) ? withKey.orderBy(functions.desc("time")) : withKey).takeAsList(1);
    if (keyed.isEmpty()) {
      return rows.isEmpty() ? Optional.empty() : Optional.of(List.of());
    }
    return Optional.of(content.key(spark.createDataFrame(keyed, rows.schema())));
  }

  @Override
  public void committed(Position position) {
    if (settings.get(KafkaSourceFactory.COMMIT_OFFSETS)) {
      Offsets reached = Offsets.parse(topic, position.checkpoint().orElseThrow());
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      for (int partition : reached.next().keySet()) {
        offsets.put(
            new TopicPartition(topic, partition), new OffsetAndMetadata(reached.of(partition)));
      }
      try {
        consumer.commitSync(offsets);
      } catch (KafkaException e) {
        LOG.warn("{} committed the batch, but not the consumer group's offsets", table, e);
      }
    }
  }

  @Override
  public void close() {
    consumer.close();
  }

  private List<TopicPartition> partitions() {
    List<TopicPartition> partitions;
    try {
      // Unlike partitionsFor, listTopics is never cached, so a new partition is seen at once.
      partitions =
          consumer.listTopics().getOrDefault(topic, List.of()).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
    } catch (org.apache.kafka.common.errors.TimeoutException e) {
      throw new BadInputException(
          "Kafka does not answer at %s. Check %s and the client's security properties."
              .formatted(client.get(SERVERS), SERVERS));
    }
    if (partitions.isEmpty()) {
      throw new GivewayException(
          "Kafka has no topic %s that this client may see. Correct %s, or create the topic. Debezium creates it with its table's first row."
              .formatted(topic, KafkaSourceFactory.TOPIC.key()));
    }
    return partitions;
  }

  private Offsets start(
      Position from, List<TopicPartition> partitions, Offsets first, Offsets end) {
    if (from.checkpoint().isPresent()) {
      return available(stored(from.checkpoint().get(), partitions, end), first, end);
    } else if (needsAll && first.sum() > 0) { // guard: snapshot-gone
      throw new BadInputException(
          "Topic %s no longer has its first messages, so a new table may lack rows. Have the connector take a new snapshot, unless the topic still has a complete snapshot, and set %s=earliest."
              .formatted(topic, RESET));
    } else if (initial == null || reset.equals("earliest")) {
      initial = initial(partitions, first, end);
    }
    return available(initial, first, end);
  }

  private Offsets stored(String checkpoint, List<TopicPartition> partitions, Offsets end) {
    if (!settings.get(KafkaSourceFactory.CHECKPOINT_TYPE).equals("timestamp")
        || !checkpoint.matches("\\d{1,18}")) {
      return Offsets.parse(topic, checkpoint);
    }
    Map<TopicPartition, Long> times = new HashMap<>();
    partitions.forEach(partition -> times.put(partition, Long.valueOf(checkpoint)));
    return offsets(consumer.offsetsForTimes(times), OffsetAndTimestamp::offset, end);
  }

  private Offsets initial(List<TopicPartition> partitions, Offsets first, Offsets end) {
    if (!reset.equals("group")) {
      return reset.equals("earliest") ? first : end;
    }
    return offsets(consumer.committed(Set.copyOf(partitions)), OffsetAndMetadata::offset, end);
  }

  /** A partition that the checkpoint lacks is new, and is read from its beginning. */
  private Offsets available(Offsets wanted, Offsets first, Offsets end) {
    Map<Integer, Long> start = new TreeMap<>();
    for (int partition : SetUtils.union(first.next().keySet(), wanted.next().keySet())) {
      long offset = wanted.of(partition);
      if (offset < first.of(partition) || offset > end.of(partition)) { // guard: offsets-lost
        String loss =
            "Partition %d of topic %s must be read from offset %d, but holds %d to %d: the messages have expired, or the topic was recreated."
                .formatted(partition, topic, offset, first.of(partition), end.of(partition));
        if (settings.get(KafkaSourceFactory.FAIL_ON_LOSS)) {
          throw new BadInputException(
              "%s Restore the messages, or accept the loss with %s=false."
                  .formatted(loss, KafkaSourceFactory.FAIL_ON_LOSS.key()));
        }
        LOG.warn("{}: {} Reading continues from the partition's first offset.", table, loss);
        offset = first.of(partition);
      }
      start.put(partition, offset);
    }
    start.keySet().retainAll(first.next().keySet());
    return new Offsets(topic, start);
  }

  private Dataset<Row> rows(Offsets start, Offsets until) {
    Map<String, String> options = new HashMap<>();
    options.put("assign", Json.format(Map.of(topic, start.next().keySet())));
    options.put("startingOffsets", Json.format(Map.of(topic, start.next())));
    options.put("endingOffsets", Json.format(Map.of(topic, until.next())));
    options.put("includeHeaders", "true");
    options.put("failOnDataLoss", String.valueOf(settings.get(KafkaSourceFactory.FAIL_ON_LOSS)));
    client.forEach((key, value) -> options.put("kafka." + key, value));
    options.remove("kafka." + GROUP);
    settings
        .find(KafkaSourceFactory.MIN_PARTITIONS)
        .filter(count -> count > 0)
        .ifPresent(count -> options.put("minPartitions", count.toString()));
    // A tombstone or an empty message has no row.
    return spark
        .read()
        .format("kafka")
        .options(options)
        .load()
        .selectExpr(Messages.COLUMNS.toArray(String[]::new))
        .where(start.equals(until) ? "false" : "length(value) > 0");
  }

  private Offsets offsets(Map<TopicPartition, Long> byPartition) {
    return offsets(byPartition, Long::longValue, new Offsets(topic, Map.of()));
  }

  /** Kafka answers with null for a partition that has no such offset. */
  private <T> Offsets offsets(
      Map<TopicPartition, T> found, ToLongFunction<T> offset, Offsets otherwise) {
    Map<Integer, Long> next = new TreeMap<>();
    found.forEach(
        (key, value) ->
            next.put(
                key.partition(),
                value == null ? otherwise.of(key.partition()) : offset.applyAsLong(value)));
    return new Offsets(topic, next);
  }
}
