package io.giveway.utilities.internal.admin;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.admin.Disabling;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.TableCommand;
import java.util.Map;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Disables Giveway on a table, so that stock Hudi can take the table over. */
@CommandLine.Command(
    name = "disable",
    description =
        "Remove the pending plans, and restore the table's settings. Stop the table's jobs first.")
public final class DisableCommand extends TableCommand {
  private @Nullable JobSpark spark;

  @Override
  public Integer call() {
    try {
      return Disabling.run(
              localContext(),
              this::spark,
              TableSetup.ofAdmin(path(), hadoop(), options()),
              this::print)
          ? Launch.OK
          : Launch.FAILED;
    } finally {
      if (spark != null) {
        spark.close();
      }
    }
  }

  private HoodieEngineContext spark() {
    if (spark == null) {
      spark = new JobSpark("giveway-disable", Map.of());
    }
    return spark.context(path());
  }
}
