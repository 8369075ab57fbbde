package io.giveway.table.internal.adapter.batch;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.StdConverter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.function.Failable;
import org.apache.hudi.avro.model.HoodieMetadataColumnStats;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a file's write stat. It adds a log file's column statistics, without which
 * Hudi would read the file with the table's older schema, and data skipping would miss its rows.
 * Each is the metadata table's own Avro record, in single-object encoding and Base64.
 */
public record StatJson(boolean log, JsonNode stat, @Nullable List<byte[]> ranges) {
  /** Maps stats by field: some of Hudi's setters refuse null, and some getters have no setter. */
  private static final ObjectMapper STATS =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .setSerializationInclusion(JsonInclude.Include.NON_NULL)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /** For Jackson. */
  public static final class Writer extends StdConverter<HoodieWriteStat, StatJson> {
    @Override
    public StatJson convert(HoodieWriteStat stat) {
      List<byte[]> ranges =
          HoodieMetadataPayload.createColumnStatsRecords(
                  stat.getPartitionPath(), stat.getColumnStats().orElse(Map.of()).values(), false)
              .map(range -> ((HoodieMetadataPayload) range.getData()).getColumnStatMetadata().get())
              .map(Failable.asFunction(range -> range.toByteBuffer().array()))
              .toList();
      return new StatJson(stat instanceof HoodieDeltaWriteStat, STATS.valueToTree(stat), ranges);
    }
  }

  /** For Jackson. */
  public static final class Reader extends StdConverter<StatJson, HoodieWriteStat> {
    @Override
    public HoodieWriteStat convert(StatJson file) {
      Class<? extends HoodieWriteStat> type =
          file.log() ? HoodieDeltaWriteStat.class : HoodieWriteStat.class;
      HoodieWriteStat stat = STATS.convertValue(file.stat(), type);
      for (byte[] bytes : Objects.requireNonNullElse(file.ranges(), List.<byte[]>of())) {
        HoodieMetadataColumnStats range =
            Failable.get(() -> HoodieMetadataColumnStats.getDecoder().decode(bytes));
        stat.putRecordsStats(
            Map.of(range.getColumnName(), HoodieColumnRangeMetadata.fromColumnStats(range)));
      }
      return stat;
    }
  }
}
