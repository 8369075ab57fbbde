package io.giveway.utilities.internal.source;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.session.Plugins;
import io.giveway.utilities.Source;
import io.giveway.utilities.internal.rows.Limits;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;

/** Builds the source that {@code --source-class} names. */
public final class Inputs {
  public static final String STOCK = "org.apache.hudi.utilities.";

  private static final Map<String, String> SHORT =
      Map.of(
          "JsonDFSSource",
          "json",
          "CsvDFSSource",
          "csv",
          "ParquetDFSSource",
          "parquet",
          "AvroDFSSource",
          "avro",
          "JsonKafkaSource",
          "json-kafka",
          "AvroKafkaSource",
          "avro-kafka");

  private Inputs() {}

  /** The short name of a source of ours, or else the user's class. */
  public static String resolve(String name) {
    String kind = SHORT.getOrDefault(StringUtils.removeStart(name, STOCK + "sources."), name);
    if (!SHORT.containsValue(kind) && (kind.startsWith(STOCK) || !kind.contains("."))) {
      throw new GivewayException(
          "--source-class %s is not supported. Use one of %s, or a class that implements %s."
              .formatted(
                  name, String.join(", ", new TreeSet<>(SHORT.values())), Source.class.getName()));
    }
    return kind;
  }

  /** {@code given} are the options as the user wrote them. */
  public static Input open(
      SparkSession spark,
      String kind,
      Settings settings,
      Map<String, String> given,
      Schemas schemas,
      OptionalLong limit) {
    if (!SHORT.containsValue(kind)) {
      return new CustomInput(
          spark,
          Plugins.build("--source-class", kind, Source.class, List.of()),
          given,
          limit.orElse(Long.MAX_VALUE));
    }
    if (!kind.endsWith("-kafka")) {
      return new FileInput(
          spark, settings, new FileReading(kind, settings), limit.orElse(Long.MAX_VALUE));
    }
    requireConnector(spark);
    return new KafkaInput(
        spark,
        settings,
        kind.startsWith("avro")
            ? new AvroMessages(settings, schemas)
            : Messages.json(Limits.of(settings)),
        limit);
  }

  private static void requireConnector(SparkSession spark) {
    try {
      Class.forName("org.apache.kafka.clients.consumer.KafkaConsumer");
      Class.forName(
          "org.apache.spark.sql.kafka010.KafkaSourceProvider",
          false,
          org.apache.spark.util.Utils.getContextOrSparkClassLoader());
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw new GivewayException(
          "A Kafka source needs Spark's connector. Add --packages org.apache.spark:spark-sql-kafka-0-10_2.12:%s to spark-submit; or, if Giveway's jar is in $SPARK_HOME/jars, put the connector's there too."
              .formatted(spark.version()));
    }
  }
}
