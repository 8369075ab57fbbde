package io.giveway.spark.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.Json;
import io.giveway.spark.files.FileState;
import io.giveway.spark.internal.rolling.RollingState;
import io.giveway.spark.internal.write.Staged;
import io.giveway.testing.Samples;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** The released samples of what the sinks keep in a checkpoint. */
class CheckpointFormatsTest {
  @Test
  void stagedBatch() {
    StagedBatch sample = StagedBatch.fromJson(Json.parse(Samples.text("staged.json")));
    for (StagedBatch staged :
        List.of(sample, StagedBatch.fromJson(Json.parse(Json.bytes(sample.toJson()))))) {
      assertThat(staged.batch()).isEqualTo(8);
      assertThat(staged.rows())
          .isEqualTo(
              new KeptRows.Manifest(StructType.fromDDL("id LONG"), Map.of("part-0.parquet", 512L)));
      assertThat(staged.times().greatest()).containsValue(1772366400000L);
      assertThat(staged.commit())
          .isEqualTo(
              new Staged(
                  "20260301120005000",
                  "deltacommit",
                  WriteOperationType.UPSERT,
                  "{}",
                  Map.of("k", "v"),
                  Map.of("day=1", List.of("f0-0")),
                  sample.commit().stats(),
                  Optional.of("20260301120000000"),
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
  void fileSink() throws IOException {
    CheckpointFolder folder =
        new CheckpointFolder(
            FileSystem.getLocal(new Configuration()),
            new org.apache.hadoop.fs.Path(Samples.FOLDER.resolve("file-sink").toUri()));
    FileState file = FileState.fromBytes(Samples.text("file-state.json").getBytes(UTF_8));
    assertThat(new FileStates(folder, "").restore(2))
        .contains(
            new FileStates.State(
                4,
                2,
                new RollingState(
                    "s3a://b/out",
                    List.of(
                        new RollingState.Open(1, "a%3Ab", 1772366400000L, 1772366401000L, file)),
                    List.of(file)),
                ""));
  }
}
