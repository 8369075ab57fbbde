package io.giveway.spark.internal.stream;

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

    BatchMarks marks =
        new BatchMarks(
            Sessions.context(spark),
            TableSetup.ofJob(table.path(), Sessions.hadoop(spark), Map.of()),
            "5f0c1d2e-0000-4000-8000-000000000001",
            folder.toString());

    assertThat(LongStream.of(6, 7, 8).filter(marks::isCommitted)).containsExactly(6L, 7L);
  }
}
