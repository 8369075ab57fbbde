package io.giveway.utilities.internal.admin;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableProperties;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.TableCommand;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine;

/** Records Giveway's settings in a table. */
@CommandLine.Command(
    name = "enable",
    sortOptions = false,
    description =
        "Record Giveway's settings in the table, so that a job which forgets them obeys them or fails.")
public final class EnableCommand extends TableCommand {
  @Override
  public Integer call() {
    Map<String, String> options = options();
    TableSetup setup = TableSetup.ofAdmin(path(), hadoop(), options);
    TableProperties properties = new TableProperties(setup.path(), hadoop());
    boolean changed =
        GuardedTable.open(localContext(), setup)
            .locked(
                now -> {
                  Settings table = properties.require();
                  if (Enablement.isEnabled(table)) {
                    return false;
                  }
                  properties.update(Enablement.record(table, setup.settings()), Set.of());
                  return true;
                });
    Settings table = properties.require();
    print((changed ? "enabled " : "already enabled: ") + setup.path());
    print("  strategy: " + table.get(Options.STRATEGY));
    print("  lock:     " + table.get(Options.LOCK));
    new TreeSet<>(options.keySet())
        .stream()
            .filter(key -> table.text(key).isEmpty())
            .forEach(key -> print("  not recorded, so set it in each job that needs it: " + key));
    return Launch.OK;
  }
}
