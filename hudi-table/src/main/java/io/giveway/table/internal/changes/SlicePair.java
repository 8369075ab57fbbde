package io.giveway.table.internal.changes;

import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.storage.HoodieStorage;
import org.jspecify.annotations.Nullable;

/**
 * One file group before and after a run of writes. Either slice may be missing.
 *
 * @param run the number of the run, in the order of time
 * @param beforeUpTo the requested time of the last commit to read from {@code before}'s log files
 * @param afterUpTo the requested time of the last commit to read from {@code after}'s log files
 */
record SlicePair(
    int run,
    @Nullable FileSlice before,
    String beforeUpTo,
    @Nullable FileSlice after,
    String afterUpTo) {
  String partition() {
    return ObjectUtils.firstNonNull(before, after).getPartitionPath();
  }

  long bytes() {
    return Stream.of(before, after)
        .filter(Objects::nonNull)
        .mapToLong(FileSlice::getTotalFileSize)
        .sum();
  }

  /**
   * Returns the keys whose rows may differ.
   *
   * @param stamped whether each row that a merge changes gets a new sequence number
   * @param appends whether a write may append to a log file, as in table version 6
   */
  ChangedKeys changedKeys(
      SliceReader reader, HoodieStorage storage, boolean stamped, boolean appends)
      throws IOException {
    if (before == null || after == null) {
      return ChangedKeys.ALL;
    }
    Optional<HoodieBaseFile> old = before.getBaseFile().toJavaOptional();
    Optional<HoodieBaseFile> now = after.getBaseFile().toJavaOptional();
    if (old.map(HoodieBaseFile::getFileName).equals(now.map(HoodieBaseFile::getFileName))) {
      Set<String> read =
          before.getLogFiles().map(HoodieLogFile::getFileName).collect(Collectors.toSet());
      return ChangedKeys.of(
          reader.keysIn(after, log -> appends || !read.contains(log.getFileName())));
    }
    if (!stamped || !isPlain(before) || !isPlain(after)) {
      return ChangedKeys.ALL;
    }
    try {
      return ChangedKeys.of(
          new BaseFileKeys(storage)
              .changed(
                  old.orElseThrow().getStoragePath(),
                  old.orElseThrow().getFileSize(),
                  now.orElseThrow()));
    } catch (UnsupportedLayoutException leftToHudisReader) {
      return ChangedKeys.ALL;
    }
  }

  private static boolean isPlain(FileSlice slice) {
    return !slice.hasLogFiles() && slice.getBaseFile().map(SlicePair::isPlain).orElse(false);
  }

  static boolean isPlain(HoodieBaseFile file) {
    return file.getFileName().endsWith(".parquet") && file.getBootstrapBaseFile().isEmpty();
  }
}
