package io.giveway.spark.internal.support;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.common.model.HoodieFileGroupId;

/** The formats in which Hudi names a timestamp's partition folder. A table must use only one. */
enum TimestampFolder {
  NUMBER("-?\\d+", "with df.write or a stream, without " + KeyColumns.AS_TEXT),
  TEXT(".*(:|%3A)\\d\\d\\.\\d+", "with df.write or a stream, and " + KeyColumns.AS_TEXT + "=true"),
  SQL(".*%3A\\d\\d", "with SQL");

  private final String pattern;
  private final String writer;

  TimestampFolder(String pattern, String writer) {
    this.pattern = pattern;
    this.writer = writer;
  }

  /** Throws if the table has rows in a folder that holds {@code column} in another format. */
  void require(GuardedTable table, List<String> columns, String column) {
    Timeline now = table.timeline();
    List<String> folders = table.partitions(now);
    for (TimestampFolder other : EnumSet.complementOf(EnumSet.of(this))) {
      List<String> matching =
          folders.stream().filter(folder -> other.matches(folder, columns, column)).toList();
      Optional<HoodieFileGroupId> live =
          matching.isEmpty()
              ? Optional.empty()
              : table.slices(now, matching).keySet().stream().findFirst();
      if (live.isPresent()) { // guard: timestamp-folder
        throw new GivewayException(
            "Table %s has the folder '%s', and this write would format the timestamp %s differently, so keys would be there twice. Nothing was written. Write this table %s, or copy it into one that is partitioned by a date or a string."
                .formatted(
                    table.config().getBasePath(),
                    live.get().getPartitionPath(),
                    column,
                    other.writer));
      }
    }
  }

  private boolean matches(String folder, List<String> columns, String column) {
    String[] levels = folder.split("/", -1);
    return levels.length == columns.size()
        && StringUtils.removeStart(levels[columns.indexOf(column)], column + "=").matches(pattern);
  }
}
