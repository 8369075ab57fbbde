package io.giveway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Samples of each released format. They are never edited: a later release must still read them. */
public final class Samples {
  public static final Path FOLDER = Jvm.ROOT.resolve("hudi-clustering/src/test/formats/v1");

  private Samples() {}

  public static String text(String name) {
    try {
      return Files.readString(FOLDER.resolve(name)).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
