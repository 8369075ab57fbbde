package io.giveway.utilities.internal.source;

import java.util.Optional;

/**
 * How far the input has been read.
 *
 * @param checkpoint in the stock streamer's form
 * @param files which files near that time have been read, or empty text
 */
public record Position(Optional<String> checkpoint, String files) {
  public static Position at(String checkpoint) {
    return new Position(Optional.of(checkpoint), "");
  }
}
