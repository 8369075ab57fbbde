package io.giveway.utilities.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.utilities.internal.rows.BadInput;
import io.giveway.utilities.internal.rows.Item;
import io.giveway.utilities.internal.rows.Limits;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.SetUtils;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Kafka topic. The driver chooses the offsets, and Spark's connector reads the messages. */
final class KafkaInput implements Input {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaInput.class);
  private static final String SERVERS = "bootstrap.servers";
  private static final String RESET = "auto.offset.reset";
  private static final String GROUP = "group.id";
  private static final long MOST_EVENTS = 5_000_000;

  private final SparkSession spark;
  private final Settings settings;
  private final Messages messages;
  private final String topic;
  private final String reset;
  private final long limit;
  private final Map<String, String> client;
  private final KafkaConsumer<byte[], byte[]> consumer;

  KafkaInput(SparkSession spark, Settings settings, Messages messages, OptionalLong limit) {
    this.spark = spark;
    this.settings = settings;
    this.messages = messages;
    this.topic = StockKeys.require(settings, StockKeys.TOPIC, "the topic to read");
    this.reset = settings.text(RESET).orElse("latest").toLowerCase(Locale.ROOT);
    this.limit =
        limit.orElse(settings.text(StockKeys.MOST_EVENTS).map(Long::parseLong).orElse(MOST_EVENTS));
    StockKeys.require(settings, SERVERS, "the brokers' host:port");
    if (!Set.of("earliest", "latest", "group").contains(reset)) {
      throw new GivewayException(
          "Option %s is '%s', but must be earliest, latest or group.".formatted(RESET, reset));
    }
    if (reset.equals("group") || settings.is(StockKeys.COMMIT_OFFSETS, "true")) {
      StockKeys.require(settings, GROUP, "the consumer group whose offsets are read or committed");
    }
    this.client = new HashMap<>(settings.asMap());
    client
        .keySet()
        .removeIf(
            key ->
                key.startsWith("hoodie.")
                    || PartitionOptions.covers(key)
                    || key.matches(
                        ".*\\.deserializer|enable.auto.commit|interceptor.classes|" + RESET));
    client.put("allow.auto.create.topics", "false");
    Map<String, Object> own = new HashMap<>(client);
    own.put("enable.auto.commit", "false");
    try {
      this.consumer =
          new KafkaConsumer<>(own, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw new GivewayException(
          "The Kafka client refuses its properties: %s. Correct them."
              .formatted(
                  Failures.find(e, ConfigException.class)
                      .map(Throwable::getMessage)
                      .orElse(e.getMessage())));
    }
  }

  @Override
  public Optional<Fetch> fetch(Position from) {
    List<TopicPartition> partitions = partitions();
    Offsets first = offsets(consumer.beginningOffsets(partitions));
    Offsets end = offsets(consumer.endOffsets(partitions));
    Offsets start =
        available(
            from.checkpoint()
                .map(checkpoint -> stored(checkpoint, partitions, end))
                .orElseGet(() -> initial(partitions, first, end)),
            first,
            end);
    Offsets until = start.towards(end, limit);
    if (from.checkpoint().equals(Optional.of(until.checkpoint()))) {
      return Optional.empty();
    }
    return Optional.of(
        new Fetch(
            columns -> items(start, until),
            Position.at(until.checkpoint()),
            end.sum() - until.sum(),
            start.behind(until),
            until.behind(end)));
  }

  @Override
  public void committed(Position position) {
    if (settings.is(StockKeys.COMMIT_OFFSETS, "true")) {
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      Offsets.parse(topic, position.checkpoint().orElseThrow())
          .next()
          .forEach(
              (partition, offset) ->
                  offsets.put(new TopicPartition(topic, partition), new OffsetAndMetadata(offset)));
      try {
        consumer.commitSync(offsets);
      } catch (KafkaException e) {
        LOG.warn("The table has the round, but the consumer group's offsets could not be moved", e);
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
      // Unlike partitionsFor, this never answers from a cache, so that a new partition is seen at
      // once.
      partitions =
          consumer.listTopics().getOrDefault(topic, List.of()).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
    } catch (org.apache.kafka.common.errors.TimeoutException e) {
      throw new BadInput(
          "Kafka does not answer at %s. Check %s and the client's security properties."
              .formatted(client.get(SERVERS), SERVERS));
    }
    if (partitions.isEmpty()) {
      throw new GivewayException(
          "Kafka has no topic %s that this client may see. Correct %s, or create the topic."
              .formatted(topic, StockKeys.TOPIC));
    }
    return partitions;
  }

  private Offsets stored(String checkpoint, List<TopicPartition> partitions, Offsets end) {
    if (!settings.is(StockKeys.CHECKPOINT_TYPE, "timestamp") || !checkpoint.matches("\\d{1,18}")) {
      return Offsets.parse(topic, checkpoint);
    }
    Map<Integer, Long> next = new TreeMap<>();
    consumer
        .offsetsForTimes(
            partitions.stream()
                .collect(
                    Collectors.toMap(
                        partition -> partition, partition -> Long.valueOf(checkpoint))))
        .forEach(
            (partition, found) ->
                next.put(
                    partition.partition(),
                    found == null ? end.of(partition.partition()) : found.offset()));
    return new Offsets(topic, next);
  }

  private Offsets initial(List<TopicPartition> partitions, Offsets first, Offsets end) {
    if (!reset.equals("group")) {
      return reset.equals("earliest") ? first : end;
    }
    Map<Integer, Long> next = new TreeMap<>();
    consumer
        .committed(Set.copyOf(partitions))
        .forEach(
            (partition, found) ->
                next.put(
                    partition.partition(),
                    found == null ? end.of(partition.partition()) : found.offset()));
    return new Offsets(topic, next);
  }

  /** A partition that the checkpoint lacks is new, and is read from its beginning. */
  private Offsets available(Offsets wanted, Offsets first, Offsets end) {
    Map<Integer, Long> start = new TreeMap<>();
    for (int partition : SetUtils.union(first.next().keySet(), wanted.next().keySet())) {
      long offset = wanted.of(partition);
      if (offset < first.of(partition) || offset > end.of(partition)) { // guard: offsets-lost
        String loss =
            "Partition %d of topic %s is to be read from offset %d, but holds %d to %d: its retention has passed, or the topic was made anew."
                .formatted(partition, topic, offset, first.of(partition), end.of(partition));
        if (!allowsLoss()) {
          throw new BadInput(
              "%s Restore the messages, or accept the loss with %s=false."
                  .formatted(loss, StockKeys.FAIL_ON_LOSS));
        }
        LOG.warn("{} Reading goes on from its beginning.", loss);
        offset = first.of(partition);
      }
      start.put(partition, offset);
    }
    start.keySet().retainAll(first.next().keySet());
    return new Offsets(topic, start);
  }

  private JavaRDD<Item> items(Offsets start, Offsets until) {
    if (start.equals(until)) {
      return new JavaSparkContext(spark.sparkContext()).emptyRDD();
    }
    ObjectNode assigned = Json.object();
    start.next().keySet().forEach(assigned.putArray(topic)::add);
    Map<String, String> options =
        new HashMap<>(
            Map.of(
                "assign",
                assigned.toString(),
                "startingOffsets",
                start.json(),
                "endingOffsets",
                until.json(),
                "failOnDataLoss",
                String.valueOf(!allowsLoss())));
    client.forEach((key, value) -> options.put("kafka." + key, value));
    options.remove("kafka." + GROUP);
    settings
        .text(StockKeys.MIN_PARTITIONS)
        .filter(count -> Integer.parseInt(count) > 0)
        .ifPresent(count -> options.put("minPartitions", count));
    // A tombstone has no row.
    Dataset<Row> rows =
        spark
            .read()
            .format("kafka")
            .options(options)
            .load()
            .select("partition", "offset", "value")
            .where("value IS NOT NULL");
    return decode(rows, messages.prepare(rows), topic, Limits.of(settings));
  }

  private static JavaRDD<Item> decode(
      Dataset<Row> rows, Messages.Decoders decoders, String topic, Limits limits) {
    return rows.queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(
            part -> {
              Messages.Decoder decoder = decoders.get();
              return IteratorUtils.transformedIterator(
                  part,
                  row -> {
                    String origin =
                        "topic "
                            + topic
                            + ", partition "
                            + row.getInt(0)
                            + ", offset "
                            + row.getLong(1);
                    byte[] value = row.getBinary(2);
                    return (value.length > limits.size()
                            ? limits.tooLarge(origin, new String(value, 0, limits.size(), UTF_8))
                            : decoder.decode(origin, value))
                        .from(String.valueOf(row.getInt(0)));
                  });
            });
  }

  private boolean allowsLoss() {
    return settings.is(StockKeys.FAIL_ON_LOSS, "false");
  }

  private Offsets offsets(Map<TopicPartition, Long> byPartition) {
    Map<Integer, Long> next = new TreeMap<>();
    byPartition.forEach((partition, offset) -> next.put(partition.partition(), offset));
    return new Offsets(topic, next);
  }
}
