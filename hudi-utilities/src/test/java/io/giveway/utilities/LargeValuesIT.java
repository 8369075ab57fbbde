package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An update that is far larger than the heap, into a file whose old rows are tiny. */
@Tag("soak")
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class LargeValuesIT {
  @Test
  void nullColumnIsFilledWithTwoGigabytesOnAHeapOfTwo(@TempDir Path folder) throws IOException {
    String table = folder.resolve("table").toString();
    Map<String, String> settings =
        Map.of(
            TestTable.STRATEGY_OPTION,
            ClassNames.STRATEGY,
            "hoodie.embed.timeline.server",
            "false");
    String value = "repeat(md5(string(id)), 1600)";

    try (Standalone cluster = new Standalone(folder);
        User user =
            new User(
                cluster,
                folder,
                List.of("--executor-memory=2g", "--conf=spark.task.maxFailures=1"))) {
      user.sql(
          "CREATE TABLE t (id LONG, text STRING) USING hudi TBLPROPERTIES (primaryKey = 'id') LOCATION '%s'"
              .formatted(table),
          settings);
      user.sql("INSERT INTO t SELECT id, null FROM range(0, 40000, 1, 1)", settings);
      user.lower(Map.of());

      user.sql("UPDATE t SET text = " + value, settings);

      assertThat(user.passed()).contains("executors.rowBufferBytes");
      assertThat(
              user.sql(
                  "SELECT count(*), count(DISTINCT id), count_if(text = %s) FROM t"
                      .formatted(value),
                  Map.of("spark.sql.parquet.columnarReaderBatchSize", "100")))
          .isEqualTo("[[40000,40000,40000]]");
    }
  }
}
