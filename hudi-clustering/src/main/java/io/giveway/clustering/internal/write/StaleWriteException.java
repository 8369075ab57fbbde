package io.giveway.clustering.internal.write;

import io.giveway.clustering.internal.table.Plan;
import java.util.Set;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.exception.HoodieException;

/** A write used file groups that are replaced by now, and has to run again from a fresh view. */
final class StaleWriteException extends HoodieException {
  private static final long serialVersionUID = 1L;

  StaleWriteException(String write, Set<HoodieFileGroupId> groups) {
    super(
        "Write %s was not committed, because %s has been replaced since its input was read. Read the input again, without a cache, and repeat the write."
            .formatted(write, Plan.describe(groups)));
  }
}
