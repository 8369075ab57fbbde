package io.giveway.utilities.internal.shim;

import io.giveway.table.internal.shim.ScalaCollections;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCPartition;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCRelation;
import org.apache.spark.sql.types.DataType;

/** The few calls that the jobs make into Spark's internals, other than for rows. */
public final class SparkInternals {
  private SparkInternals() {}

  /** Returns a Hadoop configuration with the {@code spark.hadoop.*} settings. Needs no session. */
  public static Configuration defaultHadoopConf() {
    return SparkHadoopUtil.get().newConfiguration(new SparkConf());
  }

  public static ZoneId zone(SparkSession spark) {
    return DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone());
  }

  public static Optional<DataType> widerType(DataType one, DataType other) {
    return ScalaCollections.optional(TypeCoercion.findWiderTypeForTwo(one, other));
  }

  /** Returns the WHERE clause of each Spark partition of a JDBC table; "" selects all rows. */
  public static List<String> jdbcConditions(Dataset<Row> table) {
    JDBCRelation relation =
        (JDBCRelation)
            ((LogicalRelation) table.queryExecution().analyzed().collectLeaves().head()).relation();
    return Stream.of(relation.parts())
        .map(part -> Objects.requireNonNullElse(((JDBCPartition) part).whereClause(), ""))
        .toList();
  }

  /**
   * Describes the progress of the running jobs whose descriptions start with one of the prefixes.
   * Returns "" if there is no such job.
   */
  public static String progress(SparkSession spark, List<String> prefixes) {
    return ScalaCollections.list(
            spark.sparkContext().statusStore().jobsList(List.of(JobExecutionStatus.RUNNING)))
        .stream()
        .filter(
            job ->
                job.description().isDefined()
                    && prefixes.stream().anyMatch(job.description().get()::startsWith))
        .map(
            job ->
                "; job %d has done %d of %d tasks"
                    .formatted(
                        job.jobId(),
                        job.numCompletedTasks(),
                        job.numTasks() - job.numSkippedTasks()))
        .collect(Collectors.joining());
  }

  /** Returns whether Giveway can load Kafka's client, and Spark can load its Kafka connector. */
  public static boolean hasKafkaConnector() {
    try {
      Class.forName("org.apache.kafka.clients.consumer.KafkaConsumer");
      ClassLoader spark = org.apache.spark.util.Utils.getContextOrSparkClassLoader();
      Class.forName("org.apache.spark.sql.kafka010.KafkaSourceProvider", false, spark);
      return true;
    } catch (ClassNotFoundException | NoClassDefFoundError absent) {
      return false;
    }
  }
}
