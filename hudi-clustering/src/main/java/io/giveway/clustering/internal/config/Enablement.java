package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.LockChoice;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What {@code enable} stores in a table's {@code hoodie.properties}: the settings, a list of their
 * keys, and the previous values of those keys.
 */
public final class Enablement {
  static final String PREFIX = TableOptions.PREFIX + "enabled.";

  private static final String VERSION = PREFIX + "version";
  private static final String KEYS = PREFIX + "keys";
  private static final String PREVIOUS = PREFIX + "previous.";

  private Enablement() {}

  public static boolean isEnabled(Settings table) {
    Optional<String> version = table.text(VERSION);
    if (version.isPresent() && !version.get().equals("1")) {
      throw new GivewayException(
          "The table was enabled by a newer Giveway (%s=%s). Upgrade Giveway here."
              .formatted(VERSION, version.get()));
    }
    return version.isPresent();
  }

  /** Returns the properties to add to a table to enable it. */
  public static Map<String, String> record(Settings table, Settings wanted) {
    Map<String, String> record = new TreeMap<>(wanted.under(TableOptions.PREFIX));
    record.putAll(LockChoice.identity(wanted));
    record.put(TableOptions.LOCK.key(), wanted.get(TableOptions.LOCK));
    record.put(Options.STRATEGY.key(), wanted.get(Options.STRATEGY));
    record.put(
        TableSetup.CALLBACKS, TableSetup.add(wanted, TableSetup.CALLBACKS, ClassNames.CALLBACK));
    RequiredHudiOption.ALL.forEach(required -> record.put(required.key(), required.value()));
    List<String> keys = List.copyOf(record.keySet());
    keys.forEach(key -> table.text(key).ifPresent(old -> record.put(PREVIOUS + key, old)));
    record.put(KEYS, String.join(",", keys));
    record.put(VERSION, "1");
    return record;
  }

  /** Returns all properties that {@link #record} added. */
  public static Map<String, String> recorded(Settings table) {
    Map<String, String> recorded = table.under(PREFIX);
    for (String key : Settings.split(table.text(KEYS).orElse(""))) {
      table.text(key).ifPresent(value -> recorded.put(key, value));
    }
    return recorded;
  }

  /** Returns the previous values of the properties that {@link #record} overwrote. */
  public static Map<String, String> displaced(Settings table) {
    Map<String, String> displaced = new TreeMap<>();
    table
        .under(PREVIOUS)
        .forEach((key, old) -> displaced.put(key.substring(PREVIOUS.length()), old));
    return displaced;
  }

  /** Whether the option can change while jobs run on an enabled table. The lock cannot. */
  public static boolean isChangeable(String key) {
    return key.equals(Options.STRATEGY.key())
        || (key.startsWith(TableOptions.PREFIX) && !key.startsWith(PREFIX));
  }

  /** Applies the changeable options to an enabled table's properties. A blank value removes one. */
  public static Settings changed(Settings table, Map<String, String> options) {
    Map<String, String> all = new TreeMap<>(table.asMap());
    Set<String> keys = new TreeSet<>(Settings.split(table.text(KEYS).orElse("")));
    Map<String, String> changes = new TreeMap<>(options);
    changes.computeIfPresent(
        Options.STRATEGY.key(), (key, name) -> name.isBlank() ? ClassNames.STRATEGY : name);
    changes.forEach(
        (key, value) -> {
          if (isChangeable(key) && value.isBlank()) {
            all.remove(key);
            keys.remove(key);
          } else if (isChangeable(key)) {
            all.put(key, value.strip());
            keys.add(key);
          }
        });
    all.put(KEYS, String.join(",", keys));
    return Settings.of(all);
  }

  /** Omits the default strategy from a job's options, so that an enabled table's own applies. */
  static Map<String, String> withoutDefaultStrategy(Settings table, Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    if (isEnabled(table) && Settings.of(given).is(Options.STRATEGY.key(), ClassNames.STRATEGY)) {
      options.remove(Options.STRATEGY.key());
    }
    return options;
  }

  /** Refuses a job whose own options differ from what an enabled table records. */
  static void checkAgreement(Settings table, Settings all) {
    if (!isEnabled(table)) {
      return;
    }
    Settings given = Settings.of(withoutDefaultStrategy(table, all.asMap()));
    Set<String> keys = new TreeSet<>(LockChoice.identity(given).keySet());
    keys.add(Options.STRATEGY.key());
    keys.addAll(table.under(TableOptions.PREFIX).keySet());
    for (String key : keys) {
      Optional<String> value = given.text(key);
      if (value.isPresent() && !value.equals(table.text(key))) {
        throw new GivewayException(
            "Option %s is %s, but the table is enabled with %s, and all its jobs must agree. Remove the option to use the table's value; or %s."
                .formatted(
                    key,
                    value.get(),
                    table.text(key).orElse("no such option"),
                    isChangeable(key)
                        ? "change the table first: give the option to Giveway's enable command, with --hoodie-conf"
                        : "stop the jobs, then disable the table and enable it with the new value"));
      }
    }
  }
}
