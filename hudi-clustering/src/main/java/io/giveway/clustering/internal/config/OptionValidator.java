package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;

/** Refuses invalid options before a write. Every message names the option and the fix. */
public final class OptionValidator {
  private static final Set<String> TABLE_VERSIONS = Set.of("6", "8", "9");

  /** Flink and Paimon options that would change a result, and that Hudi on Spark would ignore. */
  private static final Pattern UNIMPLEMENTED =
      Pattern.compile(
          "partition\\.(mark-done|timestamp-|expiration-|default.name).*|auto-compaction|compaction\\.(file-size|async\\..*|schedule\\..*|delta_.*)"
              + "|clustering\\.(async|schedule|plan)\\..*|hive_sync\\..*|write\\.(operation|precombine.*|payload\\.class|partition\\.format)|precombine\\.field|(table|index)\\.type|changelog\\.enabled|merge-engine|sequence\\.field|primary-key");

  private static final List<OptionGroup.Provider> MODULES =
      ServiceLoader.load(OptionGroup.Provider.class, OptionValidator.class.getClassLoader())
          .stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  private static final List<OptionGroup> GROUPS =
      Stream.concat(
              Stream.of(Options.ALL, TableOptions.ALL),
              MODULES.stream().flatMap(module -> module.options().stream()))
          .toList();

  private OptionValidator() {}

  static void check(Settings settings) {
    checkValues(settings);
    RequiredHudiOption.of(settings).forEach(required -> required.check(settings));
    Strategies.check(settings);
    checkModes(settings);
    checkNumbers(settings);
    checkLayout(settings);
    checkOperation(settings);
    checkIndex(settings);
    checkVersion(settings, HoodieTableConfig.VERSION.key());
    checkVersion(settings, HoodieWriteConfig.WRITE_TABLE_VERSION.key());
  }

  /** Throws if a Giveway option is misspelt or has an invalid value. */
  public static void checkValues(Settings settings) {
    settings.asMap().keySet().forEach(OptionValidator::checkSpelling);
    declared().forEach(settings::find);
  }

  /** Returns the error for a write that needs Giveway but has bypassed its Spark extension. */
  public static GivewayException missingExtension(String table) {
    return new GivewayException(
        "Table %s is set to use Giveway, but this write does not come through its Spark extension, without which rows could be lost. Start Spark with spark.sql.extensions=%s,%s and write with DataFrames or SQL."
            .formatted(table, ClassNames.HUDI_EXTENSION, ClassNames.EXTENSION));
  }

  /** Clustering moves rows to new file groups, which a bucket index cannot follow. */
  public static void checkClusterable(Settings settings) {
    if (index(settings).equals("BUCKET")) {
      throw new GivewayException(
          "Option hoodie.index.type is BUCKET, and such a table cannot be clustered: its file groups are fixed. Turn clustering off, or use a simple, bloom or record index.");
    }
  }

  static boolean turnsGivewayOn(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith(TableOptions.PREFIX)
        || MODULES.stream().anyMatch(module -> module.turnsGivewayOn(key));
  }

  /** Omits the file sink's two options without a dot, which mean something else to other sinks. */
  private static List<Setting<?>> declared() {
    return GROUPS.stream()
        .flatMap(group -> group.list().stream())
        .filter(option -> option.key().contains("."))
        .toList();
  }

  private static void checkSpelling(String key) {
    if (UNIMPLEMENTED.matcher(key).matches()) {
      throw new GivewayException(
          "Option %s is one of Flink's or Paimon's that Giveway does not implement. Remove it; docs/options.md lists Giveway's options, and Hudi's for Spark begin with hoodie."
              .formatted(key));
    }
    boolean checked = turnsGivewayOn(key) || MODULES.stream().anyMatch(module -> module.owns(key));
    if (!checked
        || key.startsWith(Enablement.PREFIX)
        || GROUPS.stream().anyMatch(group -> group.has(key))) {
      return;
    }
    List<String> known = declared().stream().map(Setting::key).toList();
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    throw new GivewayException(
        "Unknown option %s. Did you mean %s? docs/options.md lists Giveway's options."
            .formatted(
                key,
                Collections.min(known, Comparator.comparing(name -> distance.apply(key, name)))));
  }

  private static void checkModes(Settings settings) {
    if (settings.get(Options.INLINE) && settings.get(Options.SCHEDULE_INLINE)) {
      throw new GivewayException(
          "Options %s and %s are both true. Keep the first to run plans in the write, or the second to leave them to a job."
              .formatted(Options.INLINE.key(), Options.SCHEDULE_INLINE.key()));
    }
    if (Stream.of(Options.INLINE, Options.ASYNC, Options.SCHEDULE_INLINE).anyMatch(settings::get)) {
      checkClusterable(settings);
    }
  }

  /** Hudi parses these options only when it plans, and its error does not name the option. */
  private static void checkNumbers(Settings settings) {
    for (ConfigProperty<?> option :
        List.of(
            HoodieClusteringConfig.PLAN_STRATEGY_SMALL_FILE_LIMIT,
            HoodieClusteringConfig.PLAN_STRATEGY_TARGET_FILE_MAX_BYTES,
            HoodieClusteringConfig.PLAN_STRATEGY_MAX_BYTES_PER_OUTPUT_FILEGROUP,
            HoodieClusteringConfig.PLAN_STRATEGY_MAX_GROUPS,
            HoodieClusteringConfig.CLUSTERING_MAX_PARALLELISM)) {
      String value = settings.asMap().get(option.key());
      if (value != null && !value.matches("\\d{1,18}")) {
        throw new GivewayException(
            "Option %s is '%s', but must be a whole number without a unit, such as its default, %s."
                .formatted(option.key(), value, option.defaultValue()));
      }
    }
  }

  /** Hudi parses the layout only when it runs a plan, so a wrong value would fail every plan. */
  private static void checkLayout(Settings settings) {
    String key = HoodieClusteringConfig.LAYOUT_OPTIMIZE_STRATEGY.key();
    String layout = settings.text(key).orElse("linear");
    if (!layout.matches("(?i)linear|z-?order|hilbert")) {
      throw new GivewayException(
          "Option %s is '%s'. Use linear, z-order or hilbert.".formatted(key, layout));
    }
  }

  /** Hudi's own error names neither the option nor its value. */
  private static void checkOperation(Settings settings) {
    String key = "hoodie.datasource.write.operation";
    String operation = settings.text(key).orElse("upsert");
    if (Stream.of(WriteOperationType.values())
        .noneMatch(known -> known.value().equalsIgnoreCase(operation))) {
      throw new GivewayException(
          "Option %s is '%s'. Use upsert, insert, bulk_insert, delete, delete_partition, insert_overwrite or insert_overwrite_table."
              .formatted(key, operation));
    }
  }

  private static void checkIndex(Settings settings) {
    if (index(settings).equals("INMEMORY")) {
      throw new GivewayException(
          "Option hoodie.index.type is INMEMORY, which cannot follow a plan that is rolled back. Use a simple, bloom or record index.");
    }
    if (index(settings).equals("BUCKET")
        && settings.is("hoodie.index.bucket.engine", "CONSISTENT_HASHING")) {
      throw new GivewayException(
          "Option hoodie.index.bucket.engine is CONSISTENT_HASHING, which needs Hudi's own update strategy. Write this table without Giveway, or use a simple, bloom or record index.");
    }
  }

  private static String index(Settings settings) {
    return settings.text("hoodie.index.type").orElse("").toUpperCase(Locale.ROOT);
  }

  private static void checkVersion(Settings settings, String key) {
    Optional<String> version = settings.text(key);
    if (version.isPresent() && !TABLE_VERSIONS.contains(version.get())) {
      throw new GivewayException(
          "%s is %s, but Giveway supports table versions 6, 8 and 9. Use one of those; stock Hudi upgrades an older table with its first write."
              .formatted(key, version.get()));
    }
  }
}
