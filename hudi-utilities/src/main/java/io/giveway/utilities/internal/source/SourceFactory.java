package io.giveway.utilities.internal.source;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Settings;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/**
 * A kind of source, found by {@link java.util.ServiceLoader}. Every factory is loaded for every
 * job, so it must touch its optional libraries only in {@link #open}.
 */
public interface SourceFactory {
  /**
   * What a source is opened with.
   *
   * @param table the name of the table that it feeds, for messages
   * @param given the options as the user wrote them
   * @param limit that of {@code --source-limit}
   * @param transformed whether the rows go through transformers
   */
  record Context(
      SparkSession spark,
      String table,
      Settings settings,
      Map<String, String> given,
      SchemaProvider schemas,
      OptionalLong limit,
      boolean transformed) {}

  /** The values of {@code --source-class} that choose it. By default, those that have an alias. */
  default Set<String> names() {
    return Set.copyOf(stockAliases().values());
  }

  /**
   * The name for each stock class, by the class's name under {@code
   * org.apache.hudi.utilities.sources}.
   */
  Map<String, String> stockAliases();

  /** The {@code hoodie.streamer.*} properties that it reads. */
  OptionGroup properties();

  /**
   * Refuses properties that contradict the rest of the job, before Spark starts. Every factory is
   * asked, since a user's own source may read the same properties.
   */
  default void check(Settings settings, String tablePath, Configuration hadoop) {}

  /** Hudi's options that this source needs, unless the user has said how rows merge. */
  default Map<String, String> merging(String name) {
    return Map.of();
  }

  /** Whether a source schema describes an envelope around the rows, and so not the rows. */
  default boolean hasEnvelope(String name) {
    return false;
  }

  /** Whether {@link SourceReader#key} may find a key. */
  default boolean knowsKey(String name) {
    return false;
  }

  /** Whether it has the present rows of a database, whose partition columns may change. */
  default boolean readsDatabase(String name) {
    return hasEnvelope(name);
  }

  SourceReader open(String name, Context context);
}
