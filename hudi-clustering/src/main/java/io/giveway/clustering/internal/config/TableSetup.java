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
   * The set-up of a write, or empty if it is stock Hudi's: it uses no Giveway option, the table is
   * not enabled, and it runs no plans on a table that Giveway has used.
   *
   * @param given the write's own options
   * @param ambient options of its session or catalog, of which only those about clustering, locks
   *     and heartbeats count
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

  /** The same for a command that runs plans whatever its options are. */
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
    boolean ours =
        all.asMap().keySet().stream().anyMatch(OptionValidator::turnsGivewayOn)
            || all.text(Options.STRATEGY.key()).filter(Strategies::isOurs).isPresent();
    Runnable check = () -> check(path, hadoop, table, given, all);
    if (ours) {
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

  /** The set-up of a job on an existing table. It needs no switch. */
  public static TableSetup ofJob(String path, Configuration hadoop, Map<String, String> given) {
    Settings table = new TableProperties(path, hadoop).require();
    return checked(path, hadoop, table, given, merge(Map.of(), table, given));
  }

  /** The set-up of a job that writes, and may create the table. It needs no switch. */
  public static TableSetup ofWritingJob(
      String path, Configuration hadoop, Map<String, String> given) {
    Settings table = new TableProperties(path, hadoop).read().orElse(Settings.of(Map.of()));
    return checked(path, hadoop, table, given, merge(Map.of(), table, given));
  }

  /** The set-up for looking at an existing table. It needs no lock, so none is checked. */
  public static TableSetup ofReader(String path, Configuration hadoop, Map<String, String> given) {
    return new TableSetup(
        path, merge(Map.of(), new TableProperties(path, hadoop).require(), given), Map.of());
  }

  /** For {@code enable}: an enabled table counts as it will be once the options have changed it. */
  public static TableSetup ofEnabling(
      String path, Configuration hadoop, Map<String, String> given) {
    Settings table = new TableProperties(path, hadoop).require();
    return ofAdmin(
        path,
        hadoop,
        Enablement.isEnabled(table) ? Enablement.changed(table, given) : table,
        given);
  }

  /** For {@code disable}. */
  public static TableSetup ofAdmin(String path, Configuration hadoop, Map<String, String> given) {
    return ofAdmin(path, hadoop, new TableProperties(path, hadoop).require(), given);
  }

  /** The values that enabling displaces do not count. */
  private static TableSetup ofAdmin(
      String path, Configuration hadoop, Settings table, Map<String, String> given) {
    Map<String, String> kept = new HashMap<>(table.asMap());
    if (!Enablement.isEnabled(table)) {
      kept.remove(Options.STRATEGY.key());
      RequiredHudiOption.ALL.forEach(derived -> kept.remove(derived.key()));
    }
    return checked(path, hadoop, table, given, merge(Map.of(), Settings.of(kept), given));
  }

  public String path() {
    return path;
  }

  /** The same with further options, which are not checked. */
  public TableSetup with(Map<String, String> more) {
    return new TableSetup(path, settings.with(more), unseenByHudi);
  }

  /** The same with further options that Hudi must be told. */
  public TableSetup overriding(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(unseenByHudi);
    all.putAll(more);
    return new TableSetup(path, settings, all);
  }

  /** All options as the user set them, wherever that was. */
  public Settings settings() {
    return settings;
  }

  /** What Hudi must be told on top of a write's own options. */
  public Map<String, String> overrides() {
    Map<String, String> overrides = new HashMap<>(unseenByHudi);
    RequiredHudiOption.of(settings)
        .forEach(derived -> overrides.put(derived.key(), derived.value()));
    overrides.put(Options.STRATEGY.key(), settings.get(Options.STRATEGY));
    overrides.put(TableOptions.LOCK.key(), settings.get(TableOptions.LOCK));
    overrides.put(CALLBACKS, add(settings, CALLBACKS, ClassNames.CALLBACK));
    overrides.put(VALIDATORS, add(settings, VALIDATORS, ClassNames.VALIDATOR));
    // Giveway schedules and runs the plans, so Hudi must not.
    Stream.of(Options.INLINE, Options.ASYNC, Options.SCHEDULE_INLINE)
        .forEach(mode -> overrides.put(mode.key(), "false"));
    return overrides;
  }

  /** The user's own callbacks and validators, without ours. */
  public Map<String, String> withoutHooks() {
    return Map.of(
        CALLBACKS, remove(CALLBACKS, ClassNames.CALLBACK),
        VALIDATORS, remove(VALIDATORS, ClassNames.VALIDATOR));
  }

  private String remove(String key, String ours) {
    return Settings.split(settings.text(key).orElse("")).stream()
        .filter(name -> !name.equals(ours))
        .collect(Collectors.joining(","));
  }

  /** The user's list of classes, with one of ours in it. */
  static String add(Settings settings, String key, String ours) {
    Set<String> names = new LinkedHashSet<>(Settings.split(settings.text(key).orElse("")));
    names.add(ours);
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
   * Whether Giveway runs the plans of a job that does not ask for it. One whose options it cannot
   * serve stays Hudi's, unless there is a rejected plan, which Hudi might commit.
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

  /** Where Giveway's defaults differ from Hudi's. */
  private static Map<String, String> defaults(Settings all, String path, Configuration hadoop) {
    Map<String, String> options = new HashMap<>(SpliceOptions.of(all));
    options.putAll(LockChoice.clockOptions(all, path, hadoop));
    if (overlooksLogs(all)) { // guard: log-keys
      options.put(HoodieIndexConfig.INDEX_CLASS_NAME.key(), SpliceOptions.MERGE_ON_READ_INDEX);
    }
    // With it, Hudi plans the metadata table's clean in Java's common pool, where that can hang:
    // see OnDriver.inSequence.
    String localClean = HoodieCleanConfig.CLEAN_OPTIMIZE_USING_LOCAL_ENGINE_CONTEXT.key();
    if (all.text(localClean).isEmpty()) { // guard: common-pool
      options.put(localClean, "false");
    }
    // Hudi 1.2.0 and 1.2.1 differ in it, and all jobs of a table must agree on who is dead.
    if (all.find(TableOptions.HEARTBEAT_MISSES).isEmpty()) {
      options.put(TableOptions.HEARTBEAT_MISSES.key(), TableOptions.HEARTBEAT_MISSES.fallback());
    }
    return options;
  }

  /** Whether the table has log files, and an index of Hudi's that reads only base files. */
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
