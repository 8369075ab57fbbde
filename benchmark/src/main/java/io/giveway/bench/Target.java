package io.giveway.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * A performance target that Giveway must meet.
 *
 * @param field Giveway's contender, followed by the contenders that it is compared with
 * @param figure computes the figure from the trials of one run, given in the order of {@code field}
 */
record Target(
    String what,
    Workload workload,
    Pass pass,
    List<Contender> field,
    ToDoubleFunction<List<Result>> figure,
    double least,
    double most) {
  /** Ten times {@code hoodie.giveway.driver.max.bytes}, as that option's description says. */
  private static final double HEAP_BOUND_MB = 10.0 * (16 << 20) / 1e6;

  private static final List<Target> OF_STREAMS =
      List.of(
          against(
              "total, to stock Hudi with inline clustering",
              Workload.RECENT,
              Result::total,
              0.3,
              Contender.HUDI_INLINE),
          against(
              "total, to Iceberg copy-on-write",
              Workload.RECENT,
              Result::total,
              1.25,
              Contender.ICEBERG),
          against(
              "total, to the faster of Iceberg and Delta copy-on-write",
              Workload.LONG,
              Result::total,
              1,
              Contender.ICEBERG,
              Contender.DELTA),
          against(
              "one batch in runs, to Iceberg copy-on-write",
              Workload.BIG,
              one -> time(one, 0),
              0.5,
              Contender.ICEBERG),
          against(
              "one batch at random, to Iceberg copy-on-write",
              Workload.BIG,
              one -> time(one, 1),
              1,
              Contender.ICEBERG),
          alone(
              "storage calls per warm batch",
              Workload.SMALL,
              Pass.COUNT,
              one -> one.mean(Result.Batch::allCalls),
              150),
          against(
              "95th-percentile batch with clustering, to that without",
              Workload.RECENT,
              one -> one.batchTime(0.95),
              1.3,
              Contender.GIVEWAY_NO_CLUSTERING),
          new Target(
              "MB per second of the same rows, to Iceberg's sorted rewrite",
              Workload.CLUSTERING,
              Pass.TIME,
              List.of(Contender.GIVEWAY, Contender.ICEBERG),
              run -> run.get(1).total() / run.get(0).total(),
              1,
              Double.POSITIVE_INFINITY),
          alone(
              "last batches to early ones, time",
              Workload.STEADY,
              Pass.TIME,
              one -> growth(one, Result.Batch::time),
              1.2),
          alone(
              "last batches to early ones, storage calls",
              Workload.STEADY,
              Pass.COUNT,
              one -> growth(one, Result.Batch::allCalls),
              1.2),
          alone(
              "last batches to early ones, heap",
              Workload.STEADY,
              Pass.COUNT,
              Target::heapGrowth,
              1.2),
          alone(
              "a batch ten times as large, time",
              Workload.TENFOLD,
              Pass.TIME,
              one -> time(one, 1) / time(one, 0),
              10),
          alone(
              "a batch ten times as large, added heap to the bound of %.0f MB"
                  .formatted(HEAP_BOUND_MB),
              Workload.TENFOLD,
              Pass.COUNT,
              one -> addedHeap(one) / HEAP_BOUND_MB,
              1));

  static final List<Target> ALL =
      Stream.of(
              OF_STREAMS,
              List.of(
                  worstBatch(Workload.UNIFORM, Contender.GIVEWAY_NO_CLUSTERING, 2.5),
                  worstBatch(Workload.UNIFORM, Contender.GIVEWAY_CATCH_UP, 2.5),
                  worstBatch(Workload.WIDE, Contender.GIVEWAY, 5),
                  worstBatch(Workload.WIDE, Contender.GIVEWAY_CATCH_UP, 5)),
              CatchUpTargets.of(Contender.GIVEWAY_CATCH_UP),
              CatchUpTargets.of(Contender.GIVEWAY_CATCH_UP_JOB))
          .flatMap(List::stream)
          .toList();

  static boolean needs(Workload workload, Pass pass, Contender contender) {
    return ALL.stream()
        .anyMatch(
            target ->
                target.workload == workload
                    && target.pass == pass
                    && target.field.contains(contender));
  }

  /** The median time of the warm batches with an even number (0) or an odd one (1). */
  static double time(Result result, int parity) {
    return Results.median(
        result
            .warm()
            .filter(batch -> batch.number() % 2 == parity)
            .mapToDouble(Result.Batch::time));
  }

  /** Returns a row of the report, from the largest input on which all the contenders have run. */
  String row(Results results) {
    String goal = least > 0 ? least + " or more" : most + " or less";
    String start = "| `%s`, %s | %s | ".formatted(workload.label(), what, goal.replace(".0 ", " "));
    for (Input input : results.inputs(workload)) {
      List<List<Result>> runs = results.runs(input, pass, field);
      double value = Results.median(runs.stream().mapToDouble(figure));
      if (!Double.isNaN(value)) {
        return start
            + String.format(
                Locale.ROOT, "%.2f | %d | %s |", value, runs.size(), verdict(input, runs, value));
      }
    }
    return start + "not measured | 0 | |";
  }

  private String verdict(Input input, List<List<Result>> runs, double value) {
    if (runs.stream().flatMap(List::stream).anyMatch(one -> one.wrongRows() > 0)) {
      return "void: wrong rows";
    }
    if (!input.hasFullSize()) {
      return "none: %d batches, %d%% of the rows".formatted(input.batches(), input.percent());
    }
    return value >= least && value <= most ? "met" : "missed";
  }

  /** Returns a target on the ratio of Giveway's value to the lowest value of its rivals. */
  private static Target against(
      String what,
      Workload workload,
      ToDoubleFunction<Result> value,
      double most,
      Contender... rivals) {
    return new Target(
        what,
        workload,
        Pass.TIME,
        Stream.concat(Stream.of(Contender.GIVEWAY), Stream.of(rivals)).toList(),
        run ->
            value.applyAsDouble(run.get(0))
                / run.stream().skip(1).mapToDouble(value).min().orElseThrow(),
        0,
        most);
  }

  private static Target alone(
      String what, Workload workload, Pass pass, ToDoubleFunction<Result> value, double most) {
    return new Target(
        what,
        workload,
        pass,
        List.of(Contender.GIVEWAY),
        run -> value.applyAsDouble(run.get(0)),
        0,
        most);
  }

  private static Target worstBatch(Workload workload, Contender contender, double most) {
    return new Target(
        "%s, worst warm batch to the median".formatted(contender.label()),
        workload,
        Pass.TIME,
        List.of(contender),
        run -> run.get(0).batchTime(1) / run.get(0).batchTime(0.5),
        0,
        most);
  }

  private static double growth(Result result, ToDoubleFunction<Result.Batch> value) {
    int batches = result.input().batches();
    return in(result, Window.late(batches), value).sum()
        / in(result, Window.early(batches), value).sum();
  }

  private static double heapGrowth(Result result) {
    int batches = result.input().batches();
    return Results.median(
            in(result, Window.late(batches), Result.Batch::heap).filter(heap -> heap > 0))
        / Results.median(
            in(result, Window.early(batches), Result.Batch::heap).filter(heap -> heap > 0));
  }

  /** Returns the peak heap of the large batches, minus the least that any small batch needed. */
  private static double addedHeap(Result result) {
    return result
            .warm()
            .filter(batch -> batch.number() % 2 == 1)
            .mapToDouble(Result.Batch::heap)
            .filter(heap -> heap > 0)
            .max()
            .orElse(Double.NaN)
        - result.batches().stream()
            .filter(batch -> batch.number() % 2 == 0)
            .mapToDouble(Result.Batch::heap)
            .filter(heap -> heap > 0)
            .min()
            .orElse(Double.NaN);
  }

  private static DoubleStream in(
      Result result, Window window, ToDoubleFunction<Result.Batch> value) {
    return result.batches().stream().filter(batch -> window.has(batch.number())).mapToDouble(value);
  }
}
