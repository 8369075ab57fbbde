package io.giveway.spark.internal.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.spark.PartitionTimeExtractor;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.table.internal.config.Settings;
import io.giveway.testing.Samples;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a partition is complete. The state goes through its stored form at each step. */
class PartitionTrackerTest {
  private static final Map<String, String> HOURLY =
      Map.of(
          "sink.partition-commit.trigger",
          "partition-time",
          "sink.partition-commit.delay",
          "1 h",
          "hoodie.giveway.event-time.field",
          "at",
          "partition.time-extractor.timestamp-pattern",
          "2026-03-01 $hour:00:00");

  private final Map<String, String> options = new HashMap<>(HOURLY);
  private String stored = "";
  private String delivered = "";
  private Instant now = Instant.parse("2026-03-02T00:00:00Z");

  /** Counts the hours from the first of March. */
  public static final class Hours implements PartitionTimeExtractor {
    @Override
    public LocalDateTime extract(List<String> columns, List<String> values) {
      return LocalDateTime.of(2026, 3, 1, 0, 0).plusHours(Long.parseLong(values.get(0)));
    }
  }

  @Test
  void batchOverManyHoursCompletesThoseWithRowsInOrderAndLateRowsGoWithTheNext() {
    assertThat(step(Map.of(), "hour=09", "hour=10")).as("no watermark").isEmpty();
    assertThat(step(Map.of("", "11:00"), "hour=7", "hour=11")).containsExactly("hour=7", "hour=09");
    assertThat(step(Map.of("", "11:01"))).containsExactly("hour=10");
    assertThat(step(Map.of("", "10:30"), "hour=10", "hour=08")).isEmpty();
    assertThat(step(Map.of("", "12:01"), "hour=12"))
        .containsExactly("hour=08!", "hour=10!", "hour=11");
  }

  @Test
  void watermarkKeepsItsLatenessAndZoneAndNeverGoesBack() {
    options.putAll(
        Map.of(
            "hoodie.giveway.event-time.lateness",
            "30min",
            "sink.partition-commit.watermark-time-zone",
            "GMT+02:00"));
    assertThat(step(Map.of("", "09:30"), "hour=10")).isEmpty();
    assertThat(step(Map.of("", "09:31"))).containsExactly("hour=10");
    step(Map.of("new", "01:00"));
    assertThat(PartitionState.parse(stored).watermark())
        .contains(Instant.parse("2026-03-01T09:01:00Z"));
  }

  @Test
  void slowestActiveSourceHoldsTheWatermarkBack() {
    assertThat(step(Map.of("0", "15:00", "1", "10:30"), "hour=10")).isEmpty();
    now = now.plusSeconds(301);
    assertThat(step(Map.of())).as("a batch without rows").isEmpty();
    assertThat(step(new EventTimes(Map.of("0", millis("15:00")), Set.of("1")), InputState.FLOWING))
        .as("its input is waiting")
        .isEmpty();
    assertThat(step(Map.of("0", "15:00"))).containsExactly("hour=10");
  }

  @Test
  void partitionWithoutATimeBlocksNoOtherAndIsDoneWhenIdleButNotInABacklog() {
    options.put("partition.idle-time-to-done", "10 min");
    assertThat(step(Map.of("", "12:00"), "hour=__HIVE_DEFAULT_PARTITION__", "hour=noon", "hour=10"))
        .containsExactly("hour=10");
    assertThat(step(EventTimes.NONE, InputState.CAUGHT_UP)).isEmpty();
    now = now.plusSeconds(600);
    assertThat(step(Map.of())).isEmpty();
    assertThat(step(EventTimes.NONE, InputState.CAUGHT_UP)).hasSize(2);
  }

  @Test
  void idleTimeCountsFromThePartitionsEnd() {
    options.putAll(
        Map.of(
            "partition.idle-time-to-done",
            "10 min",
            "partition.time-extractor.timestamp-pattern",
            "$hour"));
    assertThat(step(EventTimes.NONE, InputState.CAUGHT_UP, "hour=2026-03-02")).isEmpty();
    now = Instant.parse("2026-03-03T00:09:00Z");
    assertThat(step(EventTimes.NONE, InputState.CAUGHT_UP)).isEmpty();
    now = now.plusSeconds(60);
    assertThat(step(EventTimes.NONE, InputState.CAUGHT_UP)).containsExactly("hour=2026-03-02");
  }

  @Test
  void processTimeCountsFromThePartitionsFirstRow() {
    options.remove("sink.partition-commit.trigger");
    assertThat(step(Map.of(), "x")).isEmpty();
    now = now.plusSeconds(3600);
    assertThat(step(Map.of(), "x", "y")).containsExactly("x");
  }

  @Test
  void stateDoesNotGrowWithHistory() {
    options.putAll(
        Map.of(
            "partition.time-extractor.kind",
            "custom",
            "partition.time-extractor.class",
            Hours.class.getName()));
    int size = 0;
    for (int hour = 1000; hour < 1600; hour++) {
      step(
          new EventTimes(Map.of("", millis("00:30") + hour * 3_600_000L), Set.of()),
          InputState.FLOWING,
          "" + hour);
      size = hour == 1300 ? stored.length() : size;
    }
    assertThat(stored).hasSize(size).contains("1598");
  }

  @ParameterizedTest
  @CsvSource({
    "dt hour, dt=2026-03-01/hour=10, $dt $hour:00:00, '', 10:00",
    "dt hour, 2026/03/01/10, $dt $hour, yyyy/MM/dd HH, 10:00",
    "dt, 20260301, '', yyyyMMdd, 00:00",
    "y m d, 2026/3/1, $y-$m-$d, '', 00:00",
    "at, at=2026-03-01 10%3A00%3A00, '', '', 10:00"
  })
  void timesOfHiveStyleAndPlainPaths(
      String columns, String path, String pattern, String formatter, String time) {
    PartitionPaths paths =
        new PartitionPaths(
            "table",
            List.of(columns.split(" ")),
            ExternalCatalogUtils::unescapePathName,
            Settings.of(
                Map.of(
                    PartitionOptions.PATTERN.key(),
                    pattern,
                    PartitionOptions.FORMATTER.key(),
                    formatter)));
    assertThat(paths.time(path)).contains(Instant.ofEpochMilli(millis(time)));
  }

  @Test
  void releasedStateIsRead() {
    String sample = Samples.text("partition-state.json");
    PartitionState state = PartitionState.parse(sample);
    assertThat(state.format()).isEqualTo(sample);
    assertThat(
            new PolicyEvent(state.eventsAfter("").get(0), "/t", Map.of("hour", "11"))
                .toJson()
                .toString()
                .replace('"', '\''))
        .isEqualTo(
            "{'version':1,'id':'e1','table':'/t','partition':'hour=11','values':{'hour':'11'},'late':true,'reason':'partition-time','watermark':'2026-03-01T12:00:00Z','committedAt':'2026-03-01T12:00:01Z'}");
  }

  private List<String> step(Map<String, String> times, String... written) {
    return step(
        new EventTimes(
            times.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, time -> millis(time.getValue()))),
            Set.of()),
        InputState.FLOWING,
        written);
  }

  private List<String> step(EventTimes times, InputState input, String... written) {
    Settings settings = Settings.of(options);
    PartitionState state = PartitionState.parse(stored);
    new PartitionTracker(
            settings,
            new PartitionPaths("table", List.of("hour"), UnaryOperator.identity(), settings))
        .advance(
            state,
            new PartitionTracker.Progress(
                Set.of(written), times, input, now, Instant.EPOCH, delivered));
    stored = state.format();
    List<PartitionState.Event> events = state.eventsAfter(delivered);
    events.forEach(event -> delivered = event.id());
    return events.stream().map(event -> event.partition() + (event.late() ? "!" : "")).toList();
  }

  private static long millis(String time) {
    return Instant.parse("2026-03-01T" + time + ":00Z").toEpochMilli();
  }
}
