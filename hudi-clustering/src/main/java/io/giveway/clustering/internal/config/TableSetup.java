package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.LockChoice;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.config.TimelineZone;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.DFSPropertiesConfiguration;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieIndexConfig;

/** A table and the checked options under which Giveway writes or clusters it. */
public final class TableSetup {
  static final String CALLBACKS = "hoodie.client.init.callback.classes";

  private static final String VALIDATORS = "hoodie.prewrite.validators";
  private static final String[] SHARED = {
    TableOptions.PREFIX, "hoodie.clustering.", "hoodie.write.lock.", "hoodie.client.heartbeat."
  };

  private final String path;
  private final Settings settings;

  private final Map<String, String> unseenByHudi;

  private TableSetup(String path, Settings settings, Map<String, String> unseenByHudi) {
    this.path = path;
    this.unseenByHudi = unseenByHudi;
    this.settings = settings;
  }

  /**
   * Returns the setup of a write, or empty if the write is left to stock Hudi: it uses no Giveway
   * option, the table is not enabled, and it runs no plans on a table that Giveway has used.
   *
   * @param given the write's own options
   * @param ambient the options of its session or catalog, of which only those about Giveway,
   *     clustering, locks and heartbeats count
   */
  public static Optional<TableSetup> ofWrite(
      String path, Configuration hadoop, Map<String, String> given, Map<String, String> ambient) {
    return of(
        path,
        hadoop,
        given,
        ambient,
        all -> all.is(Options.INLINE.key(), "true") || all.is(Options.ASYNC.key(), "true"));
  }

  /** Like {@link #ofWrite}, for a command that runs plans whatever its options say. */
  public static Optional<TableSetup> ofClustering(
      String path, Configuration hadoop, Map<String, String> given) {
    return of(path, hadoop, given, Map.of(), all -> true);
  }

  private static Optional<TableSetup> of(
      String path,
      Configuration hadoop,
      Map<String, String> given,
      Map<String, String> ambient,
      Predicate<Settings> runsPlans) {
    Settings table = new TableProperties(path, hadoop).read().orElse(Settings.of(Map.of()));
    Settings all = merge(Settings.of(ambient).under(SHARED), table, given);
    boolean usesGiveway =
        all.asMap().keySet().stream().anyMatch(OptionValidator::turnsGivewayOn)
            || all.text(Options.STRATEGY.key()).filter(Strategies::isGivewayStrategy).isPresent();
    Runnable check = () -> check(path, hadoop, table, given, all);
    if (usesGiveway) {
      check.run();
    } else if (!runsPlans.test(all) || !takesOver(new TableTraces(path, hadoop), check)) {
      return Optional.empty();
    }
    // Hudi does not read ambient options, nor the table's when it overwrites the table.
    Map<String, String> unseen = Settings.of(ambient).with(table.asMap()).under(SHARED);
    unseen.keySet().removeAll(given.keySet());
    unseen.putAll(defaults(Settings.of(ambient).with(all.asMap()), path, hadoop));
    return Optional.of(new TableSetup(path, all, unseen));
  }

  /** Returns the setup of a job on an existing table. The strategy option need not be set. */
  public static TableSetup ofJob(String path, Configuration hadoop, Map<String, String> given) {
    Settings table = new TableProperties(path, hadoop).require();
    return checked(path, hadoop, table, given, merge(Map.of(), table, given));
  }

  /** Like {@link #ofJob}, for a job that writes and may create the table. */
  public static TableSetup ofWritingJob(
      String path, Configuration hadoop, Map<String, String> given) {
    Settings table = new TableProperties(path, hadoop).read().orElse(Settings.of(Map.of()));
    return checked(path, hadoop, table, given, merge(Map.of(), table, given));
  }

  /** Returns the setup for reading an existing table. Reading needs no lock, so none is checked. */
  public static TableSetup ofReader(String path, Configuration hadoop, Map<String, String> given) {
    return new TableSetup(
        path, merge(Map.of(), new TableProperties(path, hadoop).require(), given), Map.of());
  }

  /** Returns the setup for {@code enable}, as if the options had already changed the table. */
  public static TableSetup ofEnabling(
      String path, Configuration hadoop, Map<String, String> given) {
    Settings table = new TableProperties(path, hadoop).require();
    return ofAdmin(
        path,
        hadoop,
        Enablement.isEnabled(table) ? Enablement.changed(table, given) : table,
        given);
  }

  /** Returns the setup for an administrative command, such as {@code disable}. */
  public static TableSetup ofAdmin(String path, Configuration hadoop, Map<String, String> given) {
    return ofAdmin(path, hadoop, new TableProperties(path, hadoop).require(), given);
  }

  /** Ignores the table properties that enabling would overwrite. */
  private static TableSetup ofAdmin(
      String path, Configuration hadoop, Settings table, Map<String, String> given) {
    Map<String, String> kept = new HashMap<>(table.asMap());
    if (!Enablement.isEnabled(table)) {
      kept.remove(Options.STRATEGY.key());
      RequiredHudiOption.ALL.forEach(required -> kept.remove(required.key()));
    }
    return checked(path, hadoop, table, given, merge(Map.of(), Settings.of(kept), given));
  }

  public String path() {
    return path;
  }

  /** Returns a copy with more settings, which are not checked. */
  public TableSetup with(Map<String, String> more) {
    return new TableSetup(path, settings.with(more), unseenByHudi);
  }

  /** Returns a copy with more {@link #overrides}. */
  public TableSetup overriding(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(unseenByHudi);
    all.putAll(more);
    return new TableSetup(path, settings, all);
  }

  /** Returns the user's options, merged from all the places where they can be set. */
  public Settings settings() {
    return settings;
  }

  /** Returns the options to pass to Hudi on top of a write's own. */
  public Map<String, String> overrides() {
    Map<String, String> overrides = new HashMap<>(unseenByHudi);
    RequiredHudiOption.of(settings)
        .forEach(required -> overrides.put(required.key(), required.value()));
    overrides.put(Options.STRATEGY.key(), settings.get(Options.STRATEGY));
    overrides.put(TableOptions.LOCK.key(), settings.get(TableOptions.LOCK));
    overrides.put(CALLBACKS, add(settings, CALLBACKS, ClassNames.CALLBACK));
    overrides.put(VALIDATORS, add(settings, VALIDATORS, ClassNames.VALIDATOR));
    // Giveway schedules and runs the plans, so Hudi must not.
    Stream.of(Options.INLINE, Options.ASYNC, Options.SCHEDULE_INLINE)
        .forEach(mode -> overrides.put(mode.key(), "false"));
    return overrides;
  }

  /** Returns the user's own callbacks and validators, without Giveway's. */
  public Map<String, String> withoutHooks() {
    return Map.of(
        CALLBACKS, remove(CALLBACKS, ClassNames.CALLBACK),
        VALIDATORS, remove(VALIDATORS, ClassNames.VALIDATOR));
  }

  private String remove(String key, String hook) {
    return Settings.split(settings.text(key).orElse("")).stream()
        .filter(name -> !name.equals(hook))
        .collect(Collectors.joining(","));
  }

  /** Returns the user's comma-separated list of classes with Giveway's hook added. */
  static String add(Settings settings, String key, String hook) {
    Set<String> names = new LinkedHashSet<>(Settings.split(settings.text(key).orElse("")));
    names.add(hook);
    return String.join(",", names);
  }

  private static Settings merge(
      Map<String, String> ambient, Settings table, Map<String, String> given) {
    return Settings.of(DFSPropertiesConfiguration.getGlobalProps())
        .with(ambient)
        .with(table.asMap())
        .with(renamed(Enablement.withoutDefaultStrategy(table, given)));
  }

  /** Hudi still reads the datasource's older names of these options. */
  private static Map<String, String> renamed(Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    Map.of(
            "hoodie.datasource.clustering.inline.enable", Options.INLINE,
            "hoodie.datasource.clustering.async.enable", Options.ASYNC)
        .forEach(
            (old, setting) -> {
              if (given.containsKey(old)) {
                options.putIfAbsent(setting.key(), given.get(old));
              }
            });
    return options;
  }

  /**
   * Whether Giveway runs the plans of a job that does not ask for Giveway. A job with unsupported
   * options is left to stock Hudi, unless there is a rejected plan, which stock Hudi might commit.
   */
  private static boolean takesOver(TableTraces traces, Runnable check) {
    if (!traces.hasState() && !traces.hasMarkers()) {
      return false;
    }
    try {
      check.run();
      return true;
    } catch (GivewayException unfit) {
      if (!traces.hasMarkers()) {
        return false;
      }
      throw new GivewayException(
          "A write has rejected a clustering plan of this table, so only Giveway may cluster it. %s To go back to stock Hudi instead, run Giveway's disable command."
              .formatted(unfit.getMessage()));
    }
  }

  private static TableSetup checked(
      String path, Configuration hadoop, Settings table, Map<String, String> given, Settings all) {
    check(path, hadoop, table, given, all);
    return new TableSetup(path, all, defaults(all, path, hadoop));
  }

  /** Returns the defaults in which Giveway differs from Hudi. */
  private static Map<String, String> defaults(Settings all, String path, Configuration hadoop) {
    Map<String, String> options = new HashMap<>(SpliceOptions.of(all));
    options.putAll(LockChoice.clockOptions(all, path, hadoop));
    if (overlooksLogs(all)) { // guard: log-keys
      options.put(HoodieIndexConfig.INDEX_CLASS_NAME.key(), SpliceOptions.MERGE_ON_READ_INDEX);
    }
    // With this option, Hudi plans the metadata table's clean in Java's common pool, where planning
    // can hang: see OnDriver.inSequence.
    String localClean = HoodieCleanConfig.CLEAN_OPTIMIZE_USING_LOCAL_ENGINE_CONTEXT.key();
    if (all.text(localClean).isEmpty()) { // guard: common-pool
      options.put(localClean, "false");
    }
    // Hudi 1.2.0 and 1.2.1 have different defaults, and all jobs must agree on who is dead.
    if (all.find(TableOptions.HEARTBEAT_MISSES).isEmpty()) {
      options.put(TableOptions.HEARTBEAT_MISSES.key(), TableOptions.HEARTBEAT_MISSES.fallback());
    }
    return options;
  }

  /** Whether the table is merge-on-read, with a Hudi index that reads only base files. */
  private static boolean overlooksLogs(Settings all) {
    return Stream.of(HoodieTableConfig.TYPE.key(), "hoodie.datasource.write.table.type")
            .anyMatch(key -> all.is(key, HoodieTableType.MERGE_ON_READ.name()))
        && all.text(HoodieIndexConfig.INDEX_CLASS_NAME.key()).orElse("").isEmpty()
        && all.text(HoodieIndexConfig.INDEX_TYPE.key())
            .orElse("SIMPLE")
            .matches("(?i)(GLOBAL_)?(SIMPLE|BLOOM)");
  }

  private static void check(
      String path, Configuration hadoop, Settings table, Map<String, String> given, Settings all) {
    Enablement.checkAgreement(table, Settings.of(given));
    OptionValidator.check(all);
    LockChoice.check(all, LockChoice.qualified(path, hadoop), hadoop);
    TimelineZone.claim(path, all.with(table.asMap()));
  }
}
