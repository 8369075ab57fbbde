package io.giveway.utilities.internal.source;

import io.giveway.utilities.internal.config.StreamerOptions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns for a row's Kafka offset, partition, time and key, named as in Hudi's streamer. */
public final class KafkaColumns {
  public static final String OPTION = StreamerOptions.STOCK_PREFIX + "source.kafka.append.offsets";

  public static final StructType TYPE =
      StructType.fromDDL(
          "_hoodie_kafka_source_offset LONG, _hoodie_kafka_source_partition INT, _hoodie_kafka_source_timestamp LONG, _hoodie_kafka_source_key STRING");

  private KafkaColumns() {}

  public static StructType addTo(StructType type) {
    StructType all = type;
    for (StructField column : TYPE.fields()) {
      all = all.getFieldIndex(column.name()).isEmpty() ? all.add(column) : all;
    }
    return all;
  }
}
