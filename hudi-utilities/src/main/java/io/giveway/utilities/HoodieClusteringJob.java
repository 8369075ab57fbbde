package io.giveway.utilities;

import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cluster.ClusterCommand;

/** Schedules and runs clustering plans, with the flags of Hudi's job. See {@code --help}. */
public final class HoodieClusteringJob {
  private HoodieClusteringJob() {}

  public static void main(String[] args) {
    Launch.main(() -> new ClusterCommand(), args);
  }
}
