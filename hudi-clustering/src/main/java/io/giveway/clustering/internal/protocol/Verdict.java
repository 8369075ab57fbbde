package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.internal.state.PlanOutcome;

/** What a plan's gate says. */
public sealed interface Verdict {
  /** The plan may commit. */
  record Commit() implements Verdict {}

  /** A pending write may yet touch the plan's files. */
  record Wait(String write) implements Verdict {}

  /** The plan can never commit. */
  record GiveWay(PlanOutcome reason) implements Verdict {}
}
