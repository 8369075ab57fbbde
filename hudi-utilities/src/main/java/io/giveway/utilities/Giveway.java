package io.giveway.utilities;

import io.giveway.utilities.internal.RootCommand;
import io.giveway.utilities.internal.cli.Launch;

/** The bundle's main class, which runs the commands of {@code scripts/giveway}. */
public final class Giveway {
  private Giveway() {}

  public static void main(String[] args) {
    Launch.main(() -> new RootCommand(), args);
  }
}
