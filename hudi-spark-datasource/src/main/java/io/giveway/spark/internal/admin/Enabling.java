package io.giveway.spark.internal.admin;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.config.TableProperties;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.engine.HoodieEngineContext;

/** Records Giveway's settings in a table's properties, or changes the recorded settings. */
public final class Enabling {
  private Enabling() {}

  /** Enables the table, and returns the lines to print. */
  public static List<String> run(
      HoodieEngineContext context, String path, Map<String, String> options) {
    Configuration hadoop = context.getStorageConf().unwrapAs(Configuration.class);
    TableSetup setup = TableSetup.ofEnabling(path, hadoop, options);
    TableProperties properties = new TableProperties(setup.path(), hadoop);
    String verb =
        GuardedTable.open(context, setup)
            .locked(
                now -> {
                  Settings table = properties.require();
                  if (!Enablement.isEnabled(table)) {
                    properties.update(Enablement.record(table, setup.settings()), Set.of());
                    return "enabled ";
                  }
                  Settings wanted = Enablement.changed(table, options);
                  if (wanted.asMap().equals(table.asMap())) {
                    return "already enabled: ";
                  }
                  Set<String> gone = new HashSet<>(table.asMap().keySet());
                  gone.removeAll(wanted.asMap().keySet());
                  properties.update(Enablement.recorded(wanted), gone);
                  return "changed, for each job from its next start: ";
                });
    Settings table = properties.require();
    List<String> lines = new ArrayList<>();
    lines.add(verb + setup.path());
    lines.add("  strategy: " + table.get(Options.STRATEGY));
    lines.add("  lock:     " + table.get(TableOptions.LOCK));
    for (Map.Entry<String, String> option : new TreeMap<>(options).entrySet()) {
      if (!option.getValue().isBlank() && table.text(option.getKey()).isEmpty()) {
        lines.add("  not recorded, so set it in each job that needs it: " + option.getKey());
      }
    }
    return lines;
  }
}
