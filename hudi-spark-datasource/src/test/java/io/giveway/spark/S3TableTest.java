package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestS3;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;

/** Tables on a real S3 server, with the lock that needs no set-up. */
class S3TableTest extends TableTestBase {
  @Test
  void clusteringGivesWayAndCommitsOnS3() throws Exception {
    table =
        new TestTable(TestS3.newFolder())
            .with("semantics", "EXACTLY_ONCE")
            .with("hoodie.metadata.enable", "true");
    TestS3.useIn(Sessions.hadoop(spark));
    table
        .with(Options.ASYNC.key(), "true")
        .with(Options.ASYNC_COMMITS.key(), "1")
        .with(Options.MAX_RISK.key(), "100");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    Feed feed = new Feed(folder, table);
    StreamingQuery query = feed.add(0, 1, 2).start();
    rewritten.arrival();
    feed.add(0);
    query.processAllAvailable();
    rewritten.resume();
    await().atMost(Duration.ofMinutes(2)).until(() -> Feed.metric(query, "plansGivenWay") == 1);
    query.stop();
    feed.add(3).drain();
    assertThat(table.fileGroups("a")).isEqualTo(1);
    table.assertSound();
  }

  @Test
  void writesAndPlansGoOnAfterHadoopsFileSystemWasClosed() throws IOException {
    TestS3.useIn(Sessions.hadoop(spark));
    table = new TestTable(TestS3.newFolder()).loaded();

    FileSystem.closeAll();
    table.upsert(0);
    FileSystem.closeAll();
    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);
    table.assertSound();
  }
}
