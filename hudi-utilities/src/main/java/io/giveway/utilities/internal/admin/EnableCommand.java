package io.giveway.utilities.internal.admin;

import io.giveway.spark.internal.admin.Enabling;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.TableCommand;
import picocli.CommandLine;

/** Records Giveway's settings in a table. */
@CommandLine.Command(
    name = "enable",
    description =
        "Record Giveway's settings in the table, so that a job that omits them either uses them or fails. On an enabled table, update the settings.")
public final class EnableCommand extends TableCommand {
  @Override
  public Integer call() {
    Enabling.run(localContext(), path(), options()).forEach(this::print);
    return Launch.OK;
  }
}
