package io.giveway.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Turns the results in a folder into {@code report.md} and a chart for each workload. */
final class Report {
  static final String TRIAL = ".trial.json";
  static final String PROBE = ".probe.md";

  private final Path dir;
  private final List<Result> results = new ArrayList<>();
  private final StringBuilder text = new StringBuilder();

  Report(Path dir) throws IOException {
    this.dir = dir;
    for (Path file : files(TRIAL)) {
      results.add(new ObjectMapper().readValue(file.toFile(), Result.class));
    }
  }

  String write() throws IOException {
    for (Workload workload : Workload.values()) {
      List<Contender> field =
          Stream.of(Contender.values())
              .filter(contender -> !of(workload, contender).isEmpty())
              .toList();
      if (!field.isEmpty()) {
        line("%n### %s%n", workload.label());
        table(workload, field);
        ratios(workload);
        Files.writeString(
            dir.resolve(workload.label() + ".svg"),
            Chart.of(field.stream().map(contender -> typical(workload, contender)).toList()));
      }
    }
    for (Path probe : files(PROBE)) {
      line("%n%s", Files.readString(probe));
    }
    Files.writeString(dir.resolve("report.md"), text);
    return text.toString();
  }

  private void table(Workload workload, List<Contender> field) {
    line(
        "| Contender | Runs | Total s | Median batch s | Worst batch s | Failed writes | Wrong rows | Files at end | Files when quiet | Filter before | Filter after |");
    line("|%s", " --- |".repeat(11));
    for (Contender contender : field) {
      List<Result> runs = of(workload, contender);
      Result typical = typical(workload, contender);
      line(
          "| %s | %d | %.0f | %.1f | %.1f | %d | %d | %.0f | %.0f | %s | %s |",
          contender.label(),
          runs.size(),
          median(runs, Result::total),
          median(runs, run -> run.batchTime(0.5)),
          median(runs, run -> run.batchTime(1)),
          runs.stream().mapToLong(Result::failedWrites).max().orElseThrow(),
          runs.stream().mapToLong(Result::wrongRows).max().orElseThrow(),
          median(runs, run -> (double) run.filesAtEnd()),
          median(runs, run -> (double) run.filesWhenQuiet()),
          scan(typical.before()),
          scan(typical.after()));
    }
    line("");
  }

  private void ratios(Workload workload) {
    List<Result> ours = of(workload, Contender.GIVEWAY);
    Stream.of(Contender.HUDI_INLINE, Contender.HUDI_ASYNC, Contender.HUDI_ASYNC_ALLOW)
        .map(contender -> of(workload, contender))
        .filter(runs -> !runs.isEmpty() && runs.stream().allMatch(run -> run.wrongRows() == 0))
        .min(Comparator.comparingDouble(runs -> median(runs, Result::total)))
        .ifPresent(
            stock -> {
              ratio("Total time", ours, stock, Result::total);
              ratio("Worst batch", ours, stock, run -> run.batchTime(1));
            });
    ratio(
        "p95 batch time",
        ours,
        of(workload, Contender.GIVEWAY_NO_CLUSTERING),
        run -> run.batchTime(0.95));
    ratio(
        "Median batch time",
        of(workload, Contender.GIVEWAY_EXACTLY_ONCE),
        ours,
        run -> run.batchTime(0.5));
    if (!ours.isEmpty()) {
      line(
          "- Bytes that giveway rewrote in vain: %.0f%%",
          median(
              ours,
              run -> 100 * run.metric("bytesWasted") / Math.max(1, run.metric("bytesRewritten"))));
    }
    of(workload, Contender.GIVEWAY_TAKE_TURNS).stream()
        .mapToDouble(run -> run.metric("longestPauseMs"))
        .max()
        .ifPresent(pause -> line("- Longest pause of giveway-take-turns: %.1f s", pause / 1000));
  }

  private void ratio(
      String measure, List<Result> these, List<Result> those, ToDoubleFunction<Result> value) {
    if (!these.isEmpty() && !those.isEmpty()) {
      line(
          "- %s, %s against %s: %.2f",
          measure,
          these.get(0).contender().label(),
          those.get(0).contender().label(),
          median(these, value) / median(those, value));
    }
  }

  private List<Result> of(Workload workload, Contender contender) {
    return results.stream()
        .filter(run -> run.workload() == workload && run.contender() == contender)
        .sorted(Comparator.comparingDouble(Result::total))
        .toList();
  }

  private Result typical(Workload workload, Contender contender) {
    List<Result> runs = of(workload, contender);
    return runs.get(runs.size() / 2);
  }

  private static double median(List<Result> runs, ToDoubleFunction<Result> value) {
    return new org.apache.commons.math3.stat.descriptive.rank.Median()
        .evaluate(runs.stream().mapToDouble(value).toArray());
  }

  private static String scan(Result.Scan scan) {
    return String.format(
        Locale.ROOT, "%s%.2f s", scan.files() == 0 ? "" : scan.files() + " files, ", scan.time());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void line(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  private List<Path> files(String suffix) throws IOException {
    try (Stream<Path> all = Files.list(dir)) {
      return all.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }
}
