package io.giveway.clustering.internal.state;

import java.util.Locale;
import java.util.Optional;

/**
 * How a plan ended.
 *
 * @param write the write that the plan gave way to, if that is known
 * @param detail the file counts of a commit, or else the reason
 */
public record PlanOutcome(String plan, Kind kind, Optional<String> write, String detail) {
  /** History stores these names, in lower case. */
  public enum Kind {
    COMMITTED,
    GAVE_WAY,
    FAILED,
    /** Its job died, or nobody started it in time. */
    ABANDONED,
    /** Its stream was stopped, or a user purged it. */
    CANCELLED,
    /** The plan has not ended: another job is running it. */
    BUSY;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static PlanOutcome of(String plan, Kind kind, String detail) {
    return new PlanOutcome(plan, kind, Optional.empty(), detail);
  }

  public static PlanOutcome committed(String plan, int before, int after) {
    return of(
        plan,
        Kind.COMMITTED,
        "%d %s before, %d after".formatted(before, before == 1 ? "file" : "files", after));
  }

  public static PlanOutcome died(String plan) {
    return of(plan, Kind.ABANDONED, "its job died");
  }

  public static PlanOutcome stopped(String plan) {
    return of(plan, Kind.CANCELLED, "its job was stopped");
  }

  public static PlanOutcome gaveWay(String plan, String write, String why) {
    return new PlanOutcome(plan, Kind.GAVE_WAY, Optional.of(write), "write " + write + " " + why);
  }

  public static PlanOutcome gaveWay(String plan, RejectMarker marker) {
    return new PlanOutcome(plan, Kind.GAVE_WAY, marker.write(), marker.describe());
  }

  /** The line that jobs print and streams log. */
  public String line() {
    String verb = kind == Kind.BUSY ? "skipped" : kind.label().replace('_', ' ');
    return "plan %s %s: %s".formatted(plan, verb, detail);
  }
}
