package io.giveway.utilities.internal.format;

import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.Serializable;
import org.apache.commons.lang3.StringUtils;

/** The limits on one record. {@code size} counts bytes for a message, and characters for text. */
public record RecordLimits(int size, int depth) implements Serializable {
  private static final int KEPT = 1000;

  public static RecordLimits of(Settings settings) {
    return new RecordLimits(
        (int) Math.min(1 << 30, settings.get(StreamerOptions.RECORD_BYTES)),
        Math.min(500, settings.get(StreamerOptions.RECORD_DEPTH)));
  }

  public String tooLarge() {
    return "it is larger than %s, which is %d".formatted(StreamerOptions.RECORD_BYTES.key(), size);
  }

  /** Returns the start of an oversized record, which is all that its reject keeps. */
  public String shortened(String raw) {
    return StringUtils.left(raw, KEPT);
  }

  public SourceRecord tooLarge(Origin origin, String raw) {
    return SourceRecord.unreadable(origin, shortened(raw), tooLarge());
  }
}
