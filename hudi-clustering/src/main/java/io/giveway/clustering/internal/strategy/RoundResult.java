package io.giveway.clustering.internal.strategy;

import io.giveway.clustering.internal.state.PlanOutcome;
import java.util.List;
import java.util.Set;

/**
 * What {@link Strategy#execute} did.
 *
 * @param waitingFiles the files that the plan strategy wants clustered, and that still are not
 * @param partitions the partitions in which the plan strategy wanted files clustered
 * @param hasMore whether another round would find work at once
 */
public record RoundResult(
    List<PlanOutcome> outcomes, long waitingFiles, Set<String> partitions, boolean hasMore) {
  public static final RoundResult NOTHING = new RoundResult(List.of(), 0, Set.of(), false);
}
