package io.giveway.utilities.internal.source.kafka;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.debezium.Connector;
import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.shim.SparkInternals;
import io.giveway.utilities.internal.shim.UserClasses;
import io.giveway.utilities.internal.source.KafkaColumns;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.model.debezium.MySqlDebeziumAvroPayload;
import org.apache.hudi.common.model.debezium.PostgresDebeziumAvroPayload;

/** The sources that read a Kafka topic, one for each format of its messages. */
public final class KafkaSourceFactory implements SourceFactory {
  private static final String PREFIX = StreamerOptions.STOCK_PREFIX + "source.kafka.";
  private static final String PROTO = StreamerOptions.STOCK_PREFIX + "schemaprovider.proto.";
  private static final String POSTGRES = "debezium-postgres";
  private static final String MYSQL = "debezium-mysql";
  private static final OptionGroup ALL = new OptionGroup();

  static final Setting<String> TOPIC = ALL.text(PREFIX + "topic", "", "The topic to read.");
  static final Setting<String> MAX_EVENTS =
      ALL.matching(
          StreamerOptions.STOCK_PREFIX + "kafka.source.maxEvents",
          "[1-9]\\d{0,17}",
          "a positive whole number",
          "The maximum number of messages in a batch if `--source-limit` is not set; by default 5,000,000.");
  static final Setting<Integer> MIN_PARTITIONS =
      ALL.count(PREFIX + "minPartitions", 0, 0, "The minimum number of tasks that read.");
  static final Setting<Boolean> FAIL_ON_LOSS =
      ALL.flag(PREFIX + "enable.failOnDataLoss", "true", "Fail if unread messages are gone.");
  static final Setting<Boolean> COMMIT_OFFSETS =
      ALL.flag(PREFIX + "enable.commit.offset", "false", "Commit offsets to `group.id` too.");
  static final Setting<String> CHECKPOINT_TYPE =
      ALL.choice(
          PREFIX + "checkpoint.type",
          List.of("string", "timestamp"),
          "With `timestamp`, a checkpoint may be in epoch milliseconds.");

  static final Setting<String> PROTO_CLASS =
      ALL.className(PROTO + "class.name", "", "The generated class of Protobuf messages.");
  static final Setting<Boolean> PROTO_WRAPPERS =
      ALL.flag(PROTO + "flatten.wrappers", "false", "Keep types such as `Int32Value` as structs.");
  static final Setting<Boolean> PROTO_TIMES =
      ALL.flag(
          PROTO + "timestamps.as.records",
          "false",
          "Keep a `Timestamp` as a struct of seconds and nanos.");
  static final Setting<Integer> PROTO_DEPTH =
      ALL.count(
          PROTO + "max.recursion.depth",
          1,
          5,
          "A message that is nested in its own type more deeply is kept as bytes.");

  static {
    ALL.flag(
        KafkaColumns.OPTION,
        "false",
        "Add each message's offset, partition, time and key as the columns `_hoodie_kafka_source_*`.");
    ALL.choice(
        PREFIX + "proto.value.deserializer.class",
        List.of(
            "org.apache.kafka.common.serialization.ByteArrayDeserializer",
            "io.confluent.kafka.serializers.protobuf.KafkaProtobufDeserializer"),
        "No effect: Giveway reads both wire formats.");
    ALL.choice(
        PREFIX + "value.deserializer.class",
        List.of(
            "io.confluent.kafka.serializers.KafkaAvroDeserializer",
            "org.apache.hudi.utilities.deser.KafkaAvroSchemaDeserializer",
            "org.apache.kafka.common.serialization.StringDeserializer"),
        "No effect: Giveway reads that wire format itself.");
  }

  @Override
  public Map<String, String> stockAliases() {
    return Map.of(
        "JsonKafkaSource",
        "json-kafka",
        "AvroKafkaSource",
        "avro-kafka",
        "ProtoKafkaSource",
        "proto-kafka",
        "debezium.PostgresDebeziumSource",
        POSTGRES,
        "debezium.MysqlDebeziumSource",
        MYSQL);
  }

  @Override
  public boolean hasEnvelope(String name) {
    return name.equals(POSTGRES) || name.equals(MYSQL);
  }

  @Override
  public boolean knowsKey(String name) {
    return hasEnvelope(name);
  }

  @Override
  public Map<String, String> merging(String name) {
    return !hasEnvelope(name)
        ? Map.of()
        : Map.of(
            "hoodie.datasource.write.payload.class",
            (name.equals(POSTGRES)
                    ? PostgresDebeziumAvroPayload.class
                    : MySqlDebeziumAvroPayload.class)
                .getName(),
            "hoodie.table.ordering.fields",
            name.equals(POSTGRES) ? "_event_lsn" : "_event_seq");
  }

  @Override
  public OptionGroup properties() {
    return ALL;
  }

  @Override
  public SourceReader open(String name, Context context) {
    if (!SparkInternals.hasKafkaConnector()) {
      throw new GivewayException(
          "A Kafka source needs Spark's connector. Add --packages org.apache.spark:spark-sql-kafka-0-10_%s:%s to spark-submit; or, if Giveway's jar is in $SPARK_HOME/jars, put the connector's jars there too."
              .formatted(SparkLine.SCALA, context.spark().version()));
    }
    Settings settings = context.settings();
    Messages.Content content =
        switch (name) {
          case "avro-kafka" -> Messages.of(new AvroMessages(settings, context.schemas()));
          case POSTGRES -> new DebeziumMessages(Connector.POSTGRES, context);
          case MYSQL -> new DebeziumMessages(Connector.MYSQL, context);
          case "proto-kafka" -> {
            UserClasses.require(
                "com.google.protobuf.MapEntry",
                "A Protobuf source",
                "com.google.protobuf:protobuf-java:3.25.8");
            yield Messages.of(ProtoMessages.of(settings));
          }
          default -> Messages.of(MessageFormat.json(RecordLimits.of(settings)));
        };
    return new KafkaSource(context, content, hasEnvelope(name));
  }
}
