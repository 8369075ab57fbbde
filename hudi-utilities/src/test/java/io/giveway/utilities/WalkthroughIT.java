package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the SQL, the connector's settings and the commands of docs/mirror.md, with the launcher. */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class WalkthroughIT {
  @Test
  void everyCommandSucceedsAndPrintsWhatThePageShows(@TempDir Path folder) throws Exception {
    Files.createSymbolicLink(folder.resolve("scripts"), Jvm.ROOT.resolve("scripts"));
    Map<String, String> environment =
        Map.of(
            "GIVEWAY_CLASSPATH",
            org.postgresql.Driver.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath(),
            "GIVEWAY_JAVA_OPTS",
            Jvm.SHORT_LIVED);
    List<Map.Entry<String, String>> blocks = Walkthrough.blocks();
    try (TestDatabase postgres = TestDatabase.postgres(folder);
        TestKafka kafka = new TestKafka(Files.createDirectories(folder.resolve("kafka")))) {
      postgres.run(blocks.get(0).getValue());
      try (TestDebezium debezium =
          new TestDebezium(
              folder,
              postgres,
              kafka,
              List.of("orders"),
              Map.of("topic.prefix", "shop", "signal.data.collection", "public.signals"))) {
        String printed = "";
        for (Map.Entry<String, String> block : blocks.subList(1, blocks.size())) {
          String text =
              block
                  .getValue()
                  .replace("127.0.0.1:9092", kafka.servers)
                  .replace(":5432/", ":" + postgres.port + "/");
          if (block.getKey().equals("sql")) {
            postgres.run(text);
            debezium.catchUp();
            debezium.catchUp();
          } else if (block.getKey().equals("sh")) {
            try (Jvm shell = new Jvm(folder, environment, List.of("bash", "-ec", text))) {
              printed = shell.expectExit(0);
              assertThat(shell.err()).doesNotContain("WARN", "ERROR");
            }
          } else if (block.getKey().isEmpty()) {
            assertThat(printed).containsSubsequence(text.lines().toList());
          }
        }
        assertThat(Cli.run("status", "--base-path", folder.resolve("lake/orders").toString()).out())
            .containsPattern("Recent plans:\\R.*committed");
      }
    }
  }
}
