package io.giveway.clustering.internal.table;

import io.giveway.clustering.Conflict;
import io.giveway.clustering.Resolution;

/** The methods of a strategy class that users may override, as the protocol sees them. */
public interface ConflictHooks {
  Resolution resolve(Conflict conflict);

  void validateClustering(String plan);
}
