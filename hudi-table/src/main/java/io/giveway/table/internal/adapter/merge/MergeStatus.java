package io.giveway.table.internal.adapter.merge;

import java.util.Optional;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hudi's status of a written file, which also says how the file was merged. */
public final class MergeStatus extends WriteStatus {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(MergeStatus.class);

  /** The value of {@link #reason(WriteStatus)} for a file that was spliced. */
  public static final String SPLICED = "";

  private @Nullable String reason;

  /** Hudi calls it by reflection. */
  public MergeStatus(Boolean tracksRecords, Double failureFraction, Boolean ofMetadataTable) {
    super(tracksRecords, failureFraction, ofMetadataTable);
  }

  /** Hudi's row writer calls it by reflection. */
  public MergeStatus(Boolean tracksRecords, Double failureFraction) {
    super(tracksRecords, failureFraction);
  }

  public MergeStatus() {}

  /** Returns why a file was not spliced, or {@link #SPLICED}. Empty for a new or a log file. */
  public static Optional<String> reason(WriteStatus status) {
    if (status instanceof MergeStatus ours && ours.reason != null) {
      return Optional.of(ours.reason);
    }
    HoodieWriteStat stat = status.getStat();
    return stat.getPrevBaseFile() == null || stat instanceof HoodieDeltaWriteStat
        ? Optional.empty()
        : Optional.of("change data capture, or an option that sets the merge handle");
  }

  static void setReason(WriteStatus status, String reason) {
    if (!reason.equals(SPLICED)) {
      LOG.info("Not splicing file group {}, because of {}", status.getFileId(), reason);
    }
    if (status instanceof MergeStatus ours) {
      ours.reason = reason;
    }
  }
}
