package io.giveway.spark.internal.shim;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.table.internal.adapter.smallbatch.DriverContext;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.streaming.StreamingQueryListener;

/** Derives Hudi's context, configuration and options from a Spark session and its catalog. */
public final class Sessions {
  private Sessions() {}

  /** Returns an engine context for work on the table or folder at that path. */
  public static HoodieSparkEngineContext context(SparkSession spark, String path) {
    return new DriverContext(new JavaSparkContext(spark.sparkContext()), spark.sqlContext(), path);
  }

  /** Opens an existing table for reading. */
  public static GuardedTable table(SparkSession spark, String given) {
    String path = absolute(spark, given);
    return GuardedTable.open(
        context(spark, path), TableSetup.ofReader(path, hadoop(spark), Map.of()));
  }

  /** Makes a path absolute, since Hudi cannot open a table by a relative path. */
  public static String absolute(SparkSession spark, String path) {
    return new org.apache.hadoop.fs.Path(path).isAbsolute() ? path : qualified(spark, path);
  }

  /** Returns the absolute form of a path, with its scheme. */
  static String qualified(SparkSession spark, String path) {
    return HadoopFSUtils.getFs(path, hadoop(spark))
        .makeQualified(new org.apache.hadoop.fs.Path(path))
        .toString();
  }

  /** Returns the SparkContext's Hadoop configuration. Hudi's writer ignores the session's. */
  public static Configuration hadoop(SparkSession spark) {
    return spark.sparkContext().hadoopConfiguration();
  }

  /** Collects Hudi's options from the catalog table, if any, and from SQL {@code SET}. */
  public static Map<String, String> options(SparkSession spark, Optional<CatalogTable> table) {
    Map<String, String> options = new HashMap<>();
    table.ifPresent(
        found -> {
          options.putAll(ScalaCollections.map(found.storage().properties()));
          options.putAll(ScalaCollections.map(found.properties()));
        });
    Settings session = Settings.of(ScalaCollections.map(spark.sessionState().conf().getAllConfs()));
    session
        .under("spark.hoodie.")
        .forEach((key, value) -> options.put(key.substring("spark.".length()), value));
    options.putAll(session.under("hoodie."));
    options.keySet().removeIf(key -> !key.startsWith("hoodie."));
    return options;
  }

  /** Keeps HTTP headers out of the query's plan, which Spark puts into logs and exceptions. */
  public static void hideHeaders(SparkSession spark, Settings settings) {
    String key = "spark.sql.redaction.options.regex";
    String headers = "|" + Pattern.quote(PartitionOptions.HTTP_HEADER);
    if (settings.under(PartitionOptions.HTTP_HEADER).isEmpty()) {
      return;
    }
    if (!spark.conf().get(key).contains(headers)) {
      spark.conf().set(key, spark.conf().get(key) + headers);
    }
    if (Arrays.stream(spark.streams().listListeners()).noneMatch(Activation.class::isInstance)) {
      spark.streams().addListener(new Activation(spark));
    }
  }

  /**
   * Activates the session on a query's thread when the query starts. Spark redacts a failure's
   * message by the options of that thread's active session, which could be another one or none.
   */
  private static final class Activation extends StreamingQueryListener {
    private static final long serialVersionUID = 1L;

    private final transient SparkSession spark;

    Activation(SparkSession spark) {
      this.spark = spark;
    }

    @Override
    public void onQueryStarted(QueryStartedEvent event) {
      SparkSession.setActiveSession(spark);
    }

    @Override
    public void onQueryProgress(QueryProgressEvent event) {}

    @Override
    public void onQueryTerminated(QueryTerminatedEvent event) {}
  }

  /** Returns the SparkContext's Hadoop configuration, with the session's settings on top. */
  public static Configuration sessionHadoop(SparkSession spark) {
    return spark.sessionState().newHadoopConf();
  }
}
