package io.giveway.utilities.internal;

import io.giveway.utilities.internal.admin.DisableCommand;
import io.giveway.utilities.internal.admin.EnableCommand;
import io.giveway.utilities.internal.admin.StatusCommand;
import io.giveway.utilities.internal.cluster.ClusterCommand;
import io.giveway.utilities.internal.demo.Demo;
import io.giveway.utilities.internal.streamer.StreamCommand;
import io.giveway.utilities.internal.streamer.StreamTablesCommand;
import io.giveway.utilities.internal.verify.VerifyCommand;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The top-level {@code giveway} command, which only lists the subcommands. */
@CommandLine.Command(
    name = "giveway",
    description = "Clustering that gives way to ingestion, for Apache Hudi on Spark.",
    footer = "%nscripts/giveway also has the command bench.",
    subcommands = {
      Demo.class,
      StreamCommand.class,
      StreamTablesCommand.class,
      ClusterCommand.class,
      StatusCommand.class,
      VerifyCommand.class,
      EnableCommand.class,
      DisableCommand.class
    })
public final class RootCommand {
  @Option(
      names = {"--help", "-h"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}
