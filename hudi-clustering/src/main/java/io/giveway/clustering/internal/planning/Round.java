package io.giveway.clustering.internal.planning;

import java.util.List;

/**
 * What one round of planning did.
 *
 * @param plans the new plans, in the order in which to run them
 * @param urgent how many of the first plans must end within a gap between writes or a turn
 * @param hasMore whether further groups could be scheduled at once
 * @param waitingFiles the files that the plan strategy wants clustered, scheduled or not
 * @param hotFiles the waiting files that are too hot to cluster while writes continue
 */
public record Round(
    List<String> plans, int urgent, boolean hasMore, long waitingFiles, long hotFiles) {
  public static final Round EMPTY = new Round(List.of(), 0, false, 0, 0);
}
