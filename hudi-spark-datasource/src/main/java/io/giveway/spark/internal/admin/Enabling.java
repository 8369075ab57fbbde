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

/** Records Giveway's settings in a table, or changes those that it has. */
public final class Enabling {
  private Enabling() {}

  /** Returns the lines to show. */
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
    List<String> lines =
        new ArrayList<>(
            List.of(
                verb + setup.path(),
                "  strategy: " + table.get(Options.STRATEGY),
                "  lock:     " + table.get(TableOptions.LOCK)));
    new TreeMap<>(options)
        .forEach(
            (key, value) -> {
              if (!value.isBlank() && table.text(key).isEmpty()) {
                lines.add("  not recorded, so set it in each job that needs it: " + key);
              }
            });
    return lines;
  }
}
