package io.giveway.clustering.internal.protocol;

import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineMetadataUtils;
import org.apache.hudi.common.util.Option;

/**
 * Keeps the instants that overlap a savepoint's commit from being archived. The savepoint keeps the
 * files that such an instant replaces, and readers would see them again once it is archived. Hudi's
 * archiver stops at the first savepoint, so a hold is an empty savepoint just before the instant.
 */
public final class ArchiveHolds {
  /** Extra digits, which put a hold between two milliseconds, where no commit can be. */
  private static final String SUFFIX = "999";

  private static final String COMMENT = "Holds back archiving for a later savepoint.";

  private ArchiveHolds() {}

  public static boolean isHold(String savepoint) {
    return savepoint.length()
        == HoodieInstantTimeGenerator.MILLIS_INSTANT_ID_LENGTH + SUFFIX.length();
  }

  /** Returns an action that creates a missing hold, or else deletes one. Run it under the lock. */
  static Optional<Runnable> nextChange(Timeline now) {
    HoodieTimeline savepoints = now.savepoints();
    Set<String> needed = new HashSet<>();
    for (HoodieInstant savepoint : savepoints.getInstants()) {
      now.find(savepoint.requestedTime())
          .filter(HoodieInstant::isCompleted)
          .flatMap(commit -> firstOverlapping(now, commit))
          .map(time -> HoodieInstantTimeGenerator.instantTimeMinusMillis(time, 1) + SUFFIX)
          .ifPresent(needed::add);
    }
    for (String time : needed) {
      if (!savepoints.containsInstant(time)) { // guard: archive-hold
        return Optional.of(() -> create(now, time));
      }
    }
    return savepoints
        .getInstantsAsStream()
        .filter(savepoint -> isHold(savepoint.requestedTime()))
        .filter(hold -> hold.isInflight() || !needed.contains(hold.requestedTime()))
        .findFirst()
        .map(hold -> () -> now.deleteSavepoint(hold));
  }

  /** Returns the first instant that began before the commit did, and had not ended when it did. */
  private static Optional<String> firstOverlapping(Timeline now, HoodieInstant commit) {
    Stream<HoodieInstant> endedLater =
        now.completed().stream()
            .filter(other -> other.getCompletionTime().compareTo(commit.getCompletionTime()) > 0);
    return Stream.concat(
            now.plans().stream().map(Plan::id),
            Stream.concat(now.pendingWrites().stream(), endedLater)
                .map(HoodieInstant::requestedTime))
        .filter(time -> time.compareTo(commit.requestedTime()) < 0)
        .min(Comparator.naturalOrder());
  }

  private static void create(Timeline now, String time) {
    HoodieActiveTimeline instants = now.metaClient().getActiveTimeline();
    HoodieInstant hold =
        now.metaClient()
            .createNewInstant(HoodieInstant.State.INFLIGHT, HoodieTimeline.SAVEPOINT_ACTION, time);
    instants.createNewInstant(hold);
    instants.saveAsComplete(
        false,
        hold,
        Option.of(TimelineMetadataUtils.convertSavepointMetadata("giveway", COMMENT, Map.of())));
  }
}
