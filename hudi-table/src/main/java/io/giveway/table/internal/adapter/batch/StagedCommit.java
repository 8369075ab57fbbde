package io.giveway.table.internal.adapter.batch;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hudi.DataSourceUtils;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.util.CommitUtils;
import org.jspecify.annotations.Nullable;

/**
 * Everything needed to commit a written instant from any process.
 *
 * @param schema Hudi's write schema
 * @param baseline the latest commit when the write began, used to detect conflicts
 * @param concurrent the instants that were pending when the write began
 */
public record StagedCommit(
    String instant,
    String action,
    WriteOperationType operation,
    String schema,
    Map<String, String> extra,
    Map<String, List<String>> replaced,
    @JsonSerialize(contentConverter = StatJson.Writer.class)
        @JsonDeserialize(contentConverter = StatJson.Reader.class)
        List<HoodieWriteStat> stats,
    @Nullable String baseline,
    Set<String> concurrent) {
  public static StagedCommit of(
      HudiBatch batch, List<HoodieWriteStat> stats, Map<String, List<String>> replaced) {
    BatchClient client = batch.client();
    return new StagedCommit(
        batch.instant(),
        CommitUtils.getCommitActionType(batch.operation(), batch.table().getTableType()),
        client.getOperationType(),
        Objects.requireNonNullElse(client.getConfig().getSchema(), ""),
        DataSourceUtils.getExtraMetadata(Settings.of(client.getConfig().getProps()).asMap()),
        replaced,
        stats,
        client.baseline().orElse(null),
        client.concurrent());
  }

  /** Returns a file's stat with the count of failed rows, which Hudi omits for a log file. */
  public static HoodieWriteStat statOf(WriteStatus status) {
    status.getStat().setTotalWriteErrors(status.getTotalErrorRecords());
    return status.getStat();
  }
}
