package io.giveway.clustering;

import java.util.Set;
import org.apache.hudi.common.model.HoodieFileGroupId;

/** A write touches file groups of a pending plan. Giveway implements this; users only read it. */
public interface Conflict {
  /** The instant time of the plan. */
  String plan();

  /** The instant time of the write. */
  String write();

  /** Whether the plan is running, rather than only requested. */
  boolean running();

  /** The file groups that both touch. Never empty. */
  Set<HoodieFileGroupId> fileGroups();
}
