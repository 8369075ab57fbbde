package io.giveway.utilities.internal.admin;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableProperties;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plan.PlanRunner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.TableCommand;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine;

/** Gives a table back to stock Hudi. */
@CommandLine.Command(
    name = "disable",
    sortOptions = false,
    description =
        "Remove the pending plans, and restore the table's settings. Stop its jobs first.")
public final class DisableCommand extends TableCommand {
  @Override
  public Integer call() {
    TableSetup setup = TableSetup.ofAdmin(path(), hadoop(), options());
    GuardedTable table = GuardedTable.open(localContext(), setup);
    // A stock job would run a rejected plan without a look at its marker, and lose the write.
    if (!table.timeline().plans().isEmpty()) {
      try (JobSpark spark = new JobSpark("giveway-disable", Map.of())) {
        PlanRunner runner = new PlanRunner(GuardedTable.open(spark.context(), setup));
        for (Plan plan : table.timeline().plans()) {
          Outcome reason =
              Outcome.of(plan.id(), Outcome.Kind.CANCELLED, "the table is being disabled");
          print(runner.purge(reason).line());
        }
      }
    }
    TableProperties properties = new TableProperties(setup.path(), hadoop());
    return table.locked(
        now -> {
          if (!now.plans().isEmpty()) {
            print(
                "not disabled: a job is still clustering the table. Stop it or let it finish, and disable again.");
            return Launch.FAILED;
          }
          Settings recorded = properties.require();
          if (!Enablement.isEnabled(recorded)) {
            print("was not enabled: " + setup.path());
            return Launch.OK;
          }
          Map<String, String> restored = Enablement.displaced(recorded);
          Set<String> added = new HashSet<>(Enablement.recorded(recorded).keySet());
          added.removeAll(restored.keySet());
          properties.update(restored, added);
          print("disabled " + setup.path());
          return Launch.OK;
        });
  }
}
