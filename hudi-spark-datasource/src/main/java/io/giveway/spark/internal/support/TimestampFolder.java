package io.giveway.spark.internal.support;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.common.model.HoodieFileGroupId;

/** The ways in which Hudi names the folder of a timestamp. A table has to keep to one. */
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

  /**
   * Throws if the table has rows in a folder that spells one of its partition columns otherwise.
   */
  void require(GuardedTable table, List<String> columns, String column) {
    Timeline now = table.timeline();
    List<String> folders = table.partitions(now);
    for (TimestampFolder other : EnumSet.complementOf(EnumSet.of(this))) {
      List<String> spelt =
          folders.stream().filter(folder -> other.spells(folder, columns, column)).toList();
      Optional<HoodieFileGroupId> live =
          spelt.isEmpty()
              ? Optional.empty()
              : table.slices(now, spelt).keySet().stream().findFirst();
      if (live.isPresent()) { // guard: timestamp-folder
        throw new GivewayException(
            "Table %s has the folder '%s', and this write would spell the timestamp %s in another way, so keys would be there twice. Nothing was written. Write this table %s, or copy it into one that is partitioned by a date or a string."
                .formatted(
                    table.config().getBasePath(),
                    live.get().getPartitionPath(),
                    column,
                    other.writer));
      }
    }
  }

  private boolean spells(String folder, List<String> columns, String column) {
    String[] levels = folder.split("/", -1);
    return levels.length == columns.size()
        && StringUtils.removeStart(levels[columns.indexOf(column)], column + "=").matches(pattern);
  }
}
