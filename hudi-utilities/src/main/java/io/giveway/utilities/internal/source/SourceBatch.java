package io.giveway.utilities.internal.source;

import io.giveway.utilities.internal.rows.SourceData;
import java.util.Optional;
import java.util.Set;

/**
 * The input for one commit.
 *
 * @param next the position just after it
 * @param size how much input it is, in files, messages or commits; 0 if that is not known
 * @param lag how much input is left after it
 * @param partitions the source partitions that it reads, if the source has any
 * @param waiting those of them that have more
 */
public record SourceBatch(
    SourceData data,
    Position next,
    long size,
    long lag,
    Set<String> partitions,
    Set<String> waiting,
    Optional<Gone> gone) {
  /**
   * The rows that the source no longer has as they were.
   *
   * @param rows with the columns of the batch
   * @param allOthers whether those are instead all rows that it has
   */
  public record Gone(SourceData rows, boolean allOthers) {}

  public SourceBatch(SourceData data, Position next, long size, long lag) {
    this(data, next, size, lag, Set.of(), Set.of(), Optional.empty());
  }

  public SourceBatch without(Optional<Gone> rows) {
    return new SourceBatch(data, next, size, lag, partitions, waiting, rows);
  }
}
