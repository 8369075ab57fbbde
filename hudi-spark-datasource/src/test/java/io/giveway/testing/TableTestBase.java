package io.giveway.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A fresh folder, table and set of latches for each test. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("slow")
public abstract class TableTestBase {
  static {
    Awaitility.setDefaultTimeout(Duration.ofMinutes(1));
  }

  protected static final String COW = "COPY_ON_WRITE";
  protected static final String MOR = "MERGE_ON_READ";

  @RegisterExtension protected final Steps steps = new Steps();
  @RegisterExtension protected final Setbacks setbacks = new Setbacks();
  @RegisterExtension protected final Thresholds thresholds = new Thresholds();
  protected final SparkSession spark = TestSpark.session();
  protected Path folder;
  protected TestTable table;

  @BeforeEach
  final void makeTable(@TempDir Path temporary) {
    folder = temporary;
    table = new TestTable(folder);
  }

  @AfterEach
  final void stopQueries() throws TimeoutException {
    steps.resumeAll();
    for (StreamingQuery query : spark.streams().active()) {
      query.stop();
    }
  }

  protected static void assertGaveWay(PlanOutcome outcome, String write) {
    assertThat(outcome.kind()).as(outcome.line()).isEqualTo(PlanOutcome.Kind.GAVE_WAY);
    assertThat(outcome.write()).contains(write);
  }

  protected static void assertKind(PlanOutcome outcome, PlanOutcome.Kind kind) {
    assertThat(outcome.kind()).as(outcome.line()).isEqualTo(kind);
  }

  /** Leaves a plan as a job does that is killed at the step, once its heartbeat has run out. */
  protected final void dieAt(ProtocolStep step, String plan) {
    steps.at(
        step,
        instant -> {
          throw new ThreadDeath();
        });
    assertThatThrownBy(() -> table.run(plan)).isInstanceOf(ThreadDeath.class);
    if (table.guarded().owners().exists(plan)) {
      table.age(".hoodie/.giveway/owners/" + plan);
    }
  }
}
