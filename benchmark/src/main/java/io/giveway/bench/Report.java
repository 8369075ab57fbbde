package io.giveway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the results in a folder into {@code report.md} and a chart for each stream. */
final class Report {
  static final String PROBE = ".probe.md";
  private static final List<String> KINDS =
      List.of(
          "open", "status", "list", "create", "append", "rename", "delete", "mkdirs", "touch",
          "lock");

  /** A column whose cells are the medians of a contender's runs. */
  private record Column(String title, int decimals, ToDoubleFunction<Result> value) {}

  private final Path dir;
  private final Results results;
  private final StringBuilder text = new StringBuilder();

  Report(Path dir) throws IOException {
    this.dir = dir;
    this.results = Results.in(dir);
  }

  String write() throws IOException {
    line("### Targets%n%n| What | Target | Measured | Runs | Verdict |%n|%s", " --- |".repeat(5));
    Target.ALL.forEach(target -> line("%s", target.row(results)));
    for (Workload workload : Workload.values()) {
      for (Input input : results.inputs(workload)) {
        line("%n### %s", input.label());
        table(input, Pass.TIME, timeColumns(workload));
        table(input, Pass.COUNT, countColumns());
        line("");
        ratios(input);
        chart(input);
      }
    }
    for (Path probe : Results.files(dir, PROBE)) {
      line("%n%s", Files.readString(probe));
    }
    Files.writeString(dir.resolve("report.md"), text);
    return text.toString();
  }

  private static List<Column> timeColumns(Workload workload) {
    List<Column> columns = new ArrayList<>(List.of(new Column("Total s", 1, Result::total)));
    columns.addAll(
        switch (workload) {
          case BIG -> alternating("In runs s", "At random s");
          case TENFOLD -> alternating("Usual batch s", "Tenfold batch s");
          case CLUSTERING ->
              List.of(
                  new Column("Own files MB", 0, Result::loaded),
                  new Column("Own MB/s", 1, one -> one.loaded() / one.total()));
          default ->
              List.of(
                  new Column("Median batch s", 2, one -> one.batchTime(0.5)),
                  new Column("p95 batch s", 2, one -> one.batchTime(0.95)),
                  new Column("Worst batch s", 2, one -> one.batchTime(1)));
        });
    columns.add(new Column("Full read s", 1, Result::read));
    columns.add(
        new Column(
            "Largest file MB", 0, one -> one.largestFile() > 0 ? one.largestFile() : Double.NaN));
    columns.add(new Column("Files at end", 0, one -> (double) one.filesAtEnd()));
    columns.add(whenQuiet("Files when quiet", 0, quiet -> (double) quiet.files()));
    columns.add(whenQuiet("Filter before s", 2, quiet -> quiet.before().time()));
    columns.add(whenQuiet("Filter after s", 2, quiet -> quiet.after().time()));
    return columns;
  }

  private static List<Column> alternating(String even, String odd) {
    return List.of(
        new Column(even, 2, one -> Target.time(one, 0)),
        new Column(odd, 2, one -> Target.time(one, 1)));
  }

  private static Column whenQuiet(
      String title, int decimals, ToDoubleFunction<Result.Quiet> value) {
    return new Column(
        title,
        decimals,
        one -> one.quiet() == null ? Double.NaN : value.applyAsDouble(one.quiet()));
  }

  private static List<Column> countColumns() {
    List<Column> columns = new ArrayList<>();
    columns.add(new Column("Calls per warm batch", 0, one -> one.mean(Result.Batch::allCalls)));
    StorageCall.AREAS.forEach(
        area -> columns.add(new Column(area, 0, one -> one.mean(batch -> batch.callsTo(area)))));
    KINDS.forEach(
        kind -> columns.add(new Column(kind, 0, one -> one.mean(batch -> batch.callsOf(kind)))));
    columns.add(
        new Column(
            "Most heap MB",
            0,
            one ->
                one.warm()
                    .mapToDouble(Result.Batch::heap)
                    .filter(heap -> heap > 0)
                    .max()
                    .orElse(Double.NaN)));
    return columns;
  }

  /** Writes one table, without the columns for which no contender has a figure. */
  private void table(Input input, Pass pass, List<Column> wanted) {
    List<List<Result>> field = field(input, pass);
    if (field.isEmpty()) {
      return;
    }
    List<Column> columns =
        wanted.stream()
            .filter(
                column ->
                    field.stream().anyMatch(runs -> !Double.isNaN(median(runs, column.value()))))
            .toList();
    line(
        "%n| Contender | Runs | Failed writes | Wrong rows |%s%n|%s",
        columns.stream().map(column -> " " + column.title() + " |").collect(Collectors.joining()),
        " --- |".repeat(4 + columns.size()));
    for (List<Result> runs : field) {
      line(
          "| %s | %d | %d | %d |%s",
          runs.get(0).contender().label(),
          runs.size(),
          runs.stream().mapToLong(Result::failedWrites).max().orElseThrow(),
          runs.stream().mapToLong(Result::wrongRows).max().orElseThrow(),
          columns.stream().map(column -> cell(runs, column)).collect(Collectors.joining()));
    }
  }

  private static String cell(List<Result> runs, Column column) {
    double value = median(runs, column.value());
    return Double.isNaN(value)
        ? " |"
        : String.format(Locale.ROOT, " %." + column.decimals() + "f |", value);
  }

  private void ratios(Input input) {
    for (Contender rival : Contender.values()) {
      if (!rival.isGiveway()) {
        Contender ours = rival.mergesOnRead() ? Contender.GIVEWAY_MOR : Contender.GIVEWAY;
        ratio("Total time", input, List.of(ours, rival), Result::total);
      }
    }
    ratio(
        "Worst batch",
        input,
        List.of(Contender.GIVEWAY, Contender.HUDI_INLINE),
        one -> one.batchTime(1));
    ratio(
        "p95 batch time",
        input,
        List.of(Contender.GIVEWAY, Contender.GIVEWAY_NO_CLUSTERING),
        one -> one.batchTime(0.95));
    ratio(
        "Median batch time",
        input,
        List.of(Contender.GIVEWAY_EXACTLY_ONCE, Contender.GIVEWAY),
        one -> one.batchTime(0.5));
    double wasted =
        median(
            results.of(input, Pass.TIME, Contender.GIVEWAY),
            one -> 100 * one.metric("bytesWasted") / one.metric("bytesRewritten"));
    if (!Double.isNaN(wasted)) {
      line("- Bytes that giveway rewrote in vain: %.0f%%", wasted);
    }
    results.of(input, Pass.TIME, Contender.GIVEWAY_TAKE_TURNS).stream()
        .mapToDouble(run -> run.metric("longestPauseMs"))
        .max()
        .ifPresent(pause -> line("- Longest pause of giveway-take-turns: %.1f s", pause / 1000));
  }

  private void ratio(
      String measure, Input input, List<Contender> pair, ToDoubleFunction<Result> value) {
    double ratio =
        Results.median(
            results.runs(input, Pass.TIME, pair).stream()
                .mapToDouble(
                    run -> value.applyAsDouble(run.get(0)) / value.applyAsDouble(run.get(1))));
    if (!Double.isNaN(ratio)) {
      line("- %s, %s against %s: %.2f", measure, pair.get(0).label(), pair.get(1).label(), ratio);
    }
  }

  private void chart(Input input) throws IOException {
    List<Result> typical =
        field(input, Pass.TIME).stream().map(runs -> runs.get(runs.size() / 2)).toList();
    if (!typical.isEmpty() && input.batches() > 0) {
      Files.writeString(dir.resolve(input.label() + ".svg"), Chart.of(typical));
    }
  }

  /** Returns the runs of each contender that has any. */
  private List<List<Result>> field(Input input, Pass pass) {
    return Stream.of(Contender.values())
        .map(contender -> results.of(input, pass, contender))
        .filter(runs -> !runs.isEmpty())
        .toList();
  }

  private static double median(List<Result> runs, ToDoubleFunction<Result> value) {
    return Results.median(runs.stream().mapToDouble(value));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void line(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
