package io.giveway.spark.internal.stream;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.write.WriterState;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.session.Sessions;
import io.giveway.testing.Jvm;
import io.giveway.testing.TableTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The released sample of a batch's mark. */
class BatchMarkFormatTest extends TableTestBase {
  @Test
  void sampleIsRecognised() throws IOException {
    String sample =
        Files.readString(Jvm.ROOT.resolve("hudi-clustering/src/test/formats/v1/batch-mark.json"));
    table.write(
        Map.of(
            "hoodie.datasource.write.commitmeta.key.prefix",
            "giveway.",
            "giveway.stream.batch",
            sample),
        0);

    GuardedTable guarded = table.guarded();
assertThat(WriterState.mark(new WriterState("5f0c1d2e-0000-4000-8000-000000000001").read(guarded, guarded.timeline()))).isEqualTo(7);
assertThat(WriterState.mark(new WriterState("another").read(guarded, guarded.timeline()))).isEqualTo(-1);
  }
}
