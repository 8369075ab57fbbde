package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hudi.client.transaction.lock.ZookeeperBasedLockProvider;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;

/** A lock that the user names is used instead of ours: here, on a real ZooKeeper. */
class NamedLockTest extends TableTestBase {
  @Test
  void zooKeeperLockIsRefusedOnSpark4() {
    assumeThat(Line.OWN).isEqualTo(Line.SPARK_4);
    table.loaded();

    Cli.on(
            table,
            "enable",
            "--hoodie-conf=hoodie.write.lock.provider="
                + ZookeeperBasedLockProvider.class.getName())
        .assertRefused("does not work with the Guava of Spark 4.0");

    table.assertSound();
  }

  @Test
  void writesAndPlansShareTheZooKeeperLockOfAnEnabledTable() throws Exception {
    assumeThat(Line.OWN)
        .as("Hudi's ZooKeeper lock does not work with the Guava of Spark 4.0")
        .isEqualTo(Line.SPARK_3);
    File data = folder.resolve("zookeeper").toFile();
    ZooKeeperServer server = new ZooKeeperServer(data, data, 500);
    ServerCnxnFactory connections =
        ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 100);
    connections.startup(server);
    try {
      table.without(TestTable.STRATEGY_OPTION).loaded();
      Cli.on(
              table,
              "enable",
              "--hoodie-conf=hoodie.write.lock.provider="
                  + ZookeeperBasedLockProvider.class.getName(),
              "--hoodie-conf=hoodie.write.lock.zookeeper.url=127.0.0.1:"
                  + connections.getLocalPort(),
              "--hoodie-conf=hoodie.write.lock.zookeeper.base_path=/locks",
              "--hoodie-conf=hoodie.write.lock.zookeeper.lock_key=t")
          .lines(0);
      List<Integer> holders = new CopyOnWriteArrayList<>();
      for (ProtocolStep locked : List.of(ProtocolStep.WRITE_CHECKED, ProtocolStep.PLAN_PASSED)) {
        steps.at(
            locked,
            instant -> holders.add(server.getZKDatabase().getDataTree().getEphemeralsCount()));
      }
      steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, () -> table.upsert(0));

      assertThat(Cli.on(table, "cluster", "-m", "scheduleAndExecute").out())
          .contains("gave way", "committed");

      assertThat(holders).containsExactly(1, 1);
      assertThat(table.files()).doesNotContain(TableLock.FOLDER + "/lock");
      Cli.on(table, "cluster", "--hoodie-conf", "hoodie.write.lock.zookeeper.lock_key=other")
          .assertRefused("must agree");
      table.assertSound();
    } finally {
      connections.shutdown();
    }
  }
}
