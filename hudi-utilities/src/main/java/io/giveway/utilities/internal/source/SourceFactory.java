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
 * job, so a factory may use its optional libraries only in {@link #open}.
 */
public interface SourceFactory {
  /**
   * The arguments for opening a source.
   *
   * @param table the name of the target table, for messages
   * @param given the options as the user wrote them
   * @param limit the value of {@code --source-limit}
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

  /** Returns the {@code --source-class} names that select this factory; by default, its aliases. */
  default Set<String> names() {
    return Set.copyOf(stockAliases().values());
  }

  /** Maps classes under {@code org.apache.hudi.utilities.sources} to their short names. */
  Map<String, String> stockAliases();

  /** Declares the {@code hoodie.streamer.*} properties that this factory's sources read. */
  OptionGroup properties();

  /**
   * Throws if a property contradicts the rest of the job. Called on every factory before Spark
   * starts, because a user's own source may read the same properties.
   */
  default void check(Settings settings, String tablePath, Configuration hadoop) {}

  /** Returns the source's default merge options. They apply unless the user configures merging. */
  default Map<String, String> merging(String name) {
    return Map.of();
  }

  /**
   * Returns whether the source schema describes an envelope around the rows instead of the rows.
   */
  default boolean hasEnvelope(String name) {
    return false;
  }

  /** Returns whether {@link SourceReader#key} may find a key. */
  default boolean knowsKey(String name) {
    return false;
  }

  /** Returns whether the source reads a database, where a row's partition columns may change. */
  default boolean readsDatabase(String name) {
    return hasEnvelope(name);
  }

  SourceReader open(String name, Context context);
}
