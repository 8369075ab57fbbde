package io.giveway.spark.internal.exactlyonce;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Assumes;
import io.giveway.testing.Samples;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.avro.model.LongWrapper;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** The released samples of a staged batch. */
class StagedBatchFormatTest {
  @Test
  void stagedBatch() {
    StagedBatch sample = StagedBatch.fromJson(Json.parse(Samples.text("staged.json")));
    for (StagedBatch staged :
        List.of(sample, StagedBatch.fromJson(Json.parse(Json.bytes(sample.toJson()))))) {
      assertThat(staged.batch()).isEqualTo(8);
      assertThat(staged.rows())
          .isEqualTo(
              new SavedBatchRows.Manifest(
                  StructType.fromDDL("id LONG"), Map.of("part-0.parquet", 512L)));
      assertThat(staged.times().greatest()).containsValue(1772366400000L);
      assertThat(staged.commit())
          .isEqualTo(
              new StagedCommit(
                  "20260301120005000",
                  "deltacommit",
                  WriteOperationType.UPSERT,
                  "{}",
                  Map.of("k", "v"),
                  Map.of("day=1", List.of("f0-0")),
                  sample.commit().stats(),
                  "20260301120000000",
                  Set.of("20260301120001000")));
      HoodieDeltaWriteStat log = (HoodieDeltaWriteStat) staged.commit().stats().get(0);
      assertThat(
              List.of(
                  log.getFileId(),
                  log.getNumWrites(),
                  log.getLogVersion(),
                  log.getLogFiles().size()))
          .containsExactly("f1-0", 3L, 1, 1);
    }
  }

  @Test
  @Assumes(
      by = "StatJson",
      that =
          "A write stat is its fields, and its column ranges convert to the metadata table's Avro record and back.")
  void stagedLogFileKeepsItsColumnRanges() {
    JsonNode sample = Json.parse(Samples.text("staged-ranges.json"));
    StagedBatch staged = StagedBatch.fromJson(sample);
    assertThat(staged.commit().stats().get(0).getColumnStats().get().get("id").getMaxValueWrapped())
        .isEqualTo(new LongWrapper(5_000_000_000L));
    assertThat(Json.parse(Json.bytes(staged.toJson())).findValue("ranges"))
        .isEqualTo(sample.findValue("ranges"));
  }
}
