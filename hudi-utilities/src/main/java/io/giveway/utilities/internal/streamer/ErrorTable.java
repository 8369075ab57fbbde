package io.giveway.utilities.internal.streamer;

import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** The error table of Hudi's streamer, which is Giveway's folder of rejects. */
final class ErrorTable {
  private static final String PREFIX = "hoodie.errortable.";

  private ErrorTable() {}

  /** The options of Giveway's that stand for those of an error table that is turned on. */
  static Map<String, String> asRejects(Settings settings, String table) {
    if (!settings.is(PREFIX + "enable", "true")) {
      return Map.of();
    }
    String rejects = StreamerOptions.REJECTS.key();
    String folder =
        settings
            .text(rejects)
            .orElseGet(
                () ->
                    StreamerOptions.require(
                        settings, PREFIX + "base.path", "the folder for bad rows"));
    LoggerFactory.getLogger(ErrorTable.class)
        .warn(
            "Bad rows of {} go to {} as JSON lines, not into a Hudi table. Of the options {}*, only enable and base.path have an effect.",
            table,
            folder,
            PREFIX);
    return Map.of(rejects, folder);
  }
}
