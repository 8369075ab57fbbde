package io.giveway.utilities;

import io.giveway.utilities.internal.RootCommand;
import io.giveway.utilities.internal.cli.Launch;

/** The bundle's main class: every command of {@code scripts/giveway}. See {@code --help}. */
public final class Giveway {
  private Giveway() {}

  public static void main(String[] args) {
    Launch.main(() -> new RootCommand(), args);
  }
}
