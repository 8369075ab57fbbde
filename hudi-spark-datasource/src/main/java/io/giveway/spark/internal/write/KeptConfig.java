package io.giveway.spark.internal.write;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.StoredSettings;
import io.giveway.table.internal.adapter.smallbatch.WarmClient;
import io.giveway.table.internal.adapter.storage.TimelineStorage;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TimelineServer;
import io.giveway.table.internal.config.TimelineZone;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.TableNotFoundException;
import org.apache.hudi.index.HoodieIndex;
import org.apache.spark.sql.types.StructType;

/**
 * Caches a writer's configuration between batches. Hudi derives it from the options, the rows'
 * schema, and the table's properties and schema, so it is valid for as long as those stay the same.
 */
final class KeptConfig {
  /**
   * @param warm the table as it is now, if a warm client can write it
   */
  record Prepared(HoodieWriteConfig config, Optional<HoodieTableMetaClient> warm) {}

  private record Inputs(
      StructType rows,
      Map<String, String> options,
      Map<String, String> properties,
      Optional<String> schema,
      Optional<String> schemaOnRead) {}

  private record Kept(Inputs inputs, Map<String, String> options) {}

  private final HoodieEngineContext context;
  private final Supplier<Optional<GuardedTable>> table;
  private Optional<Kept> kept = Optional.empty();

  KeptConfig(HoodieEngineContext context, Supplier<Optional<GuardedTable>> table) {
    this.context = context;
    this.table = table;
  }

  /**
   * @param options all options that can differ between batches, except {@code ofAttempt}
   * @param ofAttempt options that Hudi only passes on
   * @param derive makes Hudi build the configuration, and create the table if there is none
   */
  Prepared prepare(
      StructType rows,
      Map<String, String> options,
      Map<String, String> ofAttempt,
      Supplier<HoodieWriteConfig> derive) {
    Optional<Prepared> same = kept.flatMap(last -> reuse(last, rows, options, ofAttempt));
    if (same.isPresent()) {
      return same.get();
    }
    kept = Optional.empty();
    // Read the inputs first, so that a concurrent change invalidates the cached configuration.
    Optional<Inputs> before =
        table.get().map(found -> inputs(rows, options, found.timeline().metaClient()));
    HoodieWriteConfig config = derive.get();
    HoodieTableMetaClient now = open(config);
    if (!WarmClient.serves(config, now.getTableConfig())) {
      return new Prepared(config, Optional.empty());
    }
    // A bucket index has more inputs, in files of its own.
    if (config.getIndexType() != HoodieIndex.IndexType.BUCKET) {
      kept = before.map(inputs -> new Kept(inputs, Settings.of(config.getProps()).asMap()));
    }
    return new Prepared(config, Optional.of(now));
  }

  private Optional<Prepared> reuse(
      Kept last, StructType rows, Map<String, String> options, Map<String, String> ofAttempt) {
    HoodieWriteConfig config =
        TimelineServer.rebuild(Settings.of(last.options()).with(ofAttempt).asMap());
    try {
      HoodieTableMetaClient now = open(config);
      if (!inputs(rows, options, now).equals(last.inputs())) { // guard: kept-config
        return Optional.empty();
      }
      TimelineZone.apply();
      return Optional.of(new Prepared(config, Optional.of(now)));
    } catch (TableNotFoundException deleted) {
      return Optional.empty();
    }
  }

  /** Hudi's handles change the Hadoop configuration, so each batch gets a copy. */
  private HoodieTableMetaClient open(HoodieWriteConfig config) {
    return TimelineStorage.open(context.getStorageConf().newInstance(), config);
  }

  private static Inputs inputs(
      StructType rows, Map<String, String> options, HoodieTableMetaClient table) {
    TableSchemaResolver schemas = new TableSchemaResolver(table);
    return new Inputs(
        rows,
        options,
        Settings.of(table.getTableConfig().getProps()).asMap(),
        schemas.getTableSchemaIfPresent(false).toJavaOptional().map(Object::toString),
        StoredSettings.internalSchema(schemas));
  }
}
