package io.giveway.utilities.internal.source;

import io.giveway.utilities.internal.rows.SourceData;
import java.util.Optional;
import java.util.Set;

/**
 * The input for one commit.
 *
 * @param next the position after this batch
 * @param size the number of files, messages or commits in the batch; 0 if unknown
 * @param lag how much input is left after the batch, in the same unit
 * @param partitions the source partitions that the batch reads, if the source has any
 * @param waiting the source partitions that have more input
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
   * The rows that were deleted or replaced in the source.
   *
   * @param rows their old versions, with the columns of the batch
   * @param allOthers if true, {@code rows} are instead all current rows, and all others are gone
   */
  public record Gone(SourceData rows, boolean allOthers) {}

  public SourceBatch(SourceData data, Position next, long size, long lag) {
    this(data, next, size, lag, Set.of(), Set.of(), Optional.empty());
  }
}
