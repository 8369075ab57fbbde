package io.giveway.utilities.internal.source;

import java.util.Optional;

/**
 * How far the input has been read. The streamer stores the position in each commit and passes it
 * back to the source, which alone interprets it.
 *
 * @param checkpoint in the format of Hudi's streamer; stock Hudi or {@code --checkpoint} may set it
 * @param detail any further state of the source, or "". It may belong to an older checkpoint.
 * @param version1 whether the checkpoint is stored only under the older of stock Hudi's two keys.
 *     For a Hudi source table, it is then a requested time instead of a completion time.
 */
public record Position(Optional<String> checkpoint, String detail, boolean version1) {
  public Position(Optional<String> checkpoint, String detail) {
    this(checkpoint, detail, false);
  }

  public static Position at(String checkpoint) {
    return new Position(Optional.of(checkpoint), "");
  }
}
