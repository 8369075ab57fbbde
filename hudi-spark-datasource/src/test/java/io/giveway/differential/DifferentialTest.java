package io.giveway.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.differential.Configuration.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Giveway's table, stock Hudi's and a model must give the same answers after any history. */
@Tag("slow")
class DifferentialTest {
  private static final List<Table.Side> BOTH = List.of(Table.Side.values());
  private static final Duration NO_LIMIT = Duration.ofDays(1);

  @Test
  void fewHistoriesOfEachMode(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws IOException, InterruptedException {
    List<History> histories = List.of(Generator.history(Mode.FREE_RUNNING, 1, 5), stepped(31, 2));

    assertThat(new Harness(folder).run(histories, BOTH, NO_LIMIT))
        .containsEntry("GIVEWAY tables", 2L)
        .containsEntry("STOCK tables", 2L);
  }

  /** docs/testing.md says which protection each of these needs. */
  @Test
  void historiesThatNeedAProtection(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws IOException, InterruptedException {
    List<History> histories =
        List.of(
            stepped(117, 7),
            stepped(34, 7),
            stepped(44, 7),
            stepped(190, 4),
            stepped(104, 5),
            stepped(43, 2));

    assertThat(new Harness(folder).run(histories, List.of(Table.Side.GIVEWAY), NO_LIMIT))
        .containsKeys(
            "plans", "data skipping", "time travel", "bounded incremental", "open incremental");
  }

  @Test
  @Tag("soak")
  void steppedSoak(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws IOException, InterruptedException {
    soak(folder, Mode.STEPPED, 200, 20);
  }

  @Test
  @Tag("soak")
  void freeRunningSoak(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws IOException, InterruptedException {
    soak(folder, Mode.FREE_RUNNING, 40, 50);
  }

  private static History stepped(long seed, int length) {
    return Generator.history(Mode.STEPPED, seed, length);
  }

  private static void soak(Path folder, Mode mode, int count, int length)
      throws IOException, InterruptedException {
    long from = Long.getLong("differential.from", 1);
    String named = System.getProperty("differential.seeds");
    LongStream seeds =
        named == null
            ? LongStream.range(from, from + Integer.getInteger("differential.count", count))
            : Arrays.stream(named.split(",")).mapToLong(Long::parseLong);
    String side = System.getProperty("differential.side");

    assertThat(
            new Harness(folder)
                .run(
                    seeds
                        .mapToObj(
                            seed ->
                                Generator.history(
                                    mode, seed, Integer.getInteger("differential.length", length)))
                        .toList(),
                    side == null
                        ? BOTH
                        : List.of(Table.Side.valueOf(side.toUpperCase(Locale.ROOT))),
                    Duration.ofSeconds(
                        Integer.getInteger("differential.seconds", Integer.MAX_VALUE))))
        .isNotEmpty();
  }
}
