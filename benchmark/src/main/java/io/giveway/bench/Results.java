package io.giveway.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** The trials that a folder holds. */
record Results(List<Result> all) {
  static final String SUFFIX = ".result.json";

  static Results in(Path dir) throws IOException {
    List<Result> all = new ArrayList<>();
    for (Path file : files(dir, SUFFIX)) {
      all.add(new ObjectMapper().readValue(file.toFile(), Result.class));
    }
    return new Results(all);
  }

  static List<Path> files(Path dir, String suffix) throws IOException {
    try (Stream<Path> all = Files.list(dir)) {
      return all.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  /** Returns the median, or NaN if there are no values. */
  static double median(DoubleStream values) {
    return new Median().evaluate(values.toArray());
  }

  /** Returns each size at which a workload was run, the largest first. */
  List<Input> inputs(Workload workload) {
    return all.stream()
        .map(Result::input)
        .filter(input -> input.workload() == workload)
        .distinct()
        .sorted(
            Comparator.comparing(Input::hasFullSize)
                .thenComparingInt(Input::percent)
                .thenComparingInt(Input::batches)
                .reversed())
        .toList();
  }

  /** Returns a contender's results, the fastest first. */
  List<Result> of(Input input, Pass pass, Contender contender) {
    return all.stream()
        .filter(
            one -> one.input().equals(input) && one.pass() == pass && one.contender() == contender)
        .sorted(Comparator.comparingDouble(Result::total))
        .toList();
  }

  /**
   * Returns one trial of each contender in {@code field}, for each run that has them all. The
   * machine's speed drifts, so only trials of one run are compared.
   */
  List<List<Result>> runs(Input input, Pass pass, List<Contender> field) {
    return of(input, pass, field.get(0)).stream()
        .map(
            first ->
                field.stream()
                    .flatMap(each -> of(input, pass, each).stream())
                    .filter(one -> one.run() == first.run())
                    .toList())
        .filter(run -> run.size() == field.size())
        .toList();
  }
}
