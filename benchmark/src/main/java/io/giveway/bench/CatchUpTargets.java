package io.giveway.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The targets that catch-up must meet at the end of the last batch. */
record CatchUpTargets(Contender contender) {
  static List<Target> of(Contender contender) {
    return new CatchUpTargets(contender).all();
  }

  private List<Target> all() {
    List<Target> all = new ArrayList<>();
    all.add(
        against(
            "files, to stock Hudi with inline clustering",
            Workload.RECENT,
            Result::filesAtEnd,
            1.5,
            Contender.HUDI_INLINE));
    all.add(
        against(
            "total, to no clustering",
            Workload.UNIFORM,
            Result::total,
            1.3,
            Contender.GIVEWAY_NO_CLUSTERING));
    for (Workload workload : List.of(Workload.UNIFORM, Workload.LARGE)) {
      all.add(
          alone(
              "share of the starting files clustered",
              workload,
              one -> one.metric(CatchUpFigures.CLUSTERED),
              0.95,
              1));
    }
    for (Workload workload : List.of(Workload.RECENT, Workload.UNIFORM, Workload.LARGE)) {
      all.add(
          contender == Contender.GIVEWAY_CATCH_UP
              ? alone(
                  "share of bytes in vain",
                  workload,
                  one -> one.metric("bytesWasted") / one.metric("bytesRewritten"),
                  0,
                  0.05)
              : alone(
                  "share of plans in vain",
                  workload,
                  one -> one.metric(CatchUpFigures.IN_VAIN),
                  0,
                  0.05));
      all.add(
          alone(
              "longest pause, to the median batch",
              workload,
              one -> one.metric("longestPauseMs") / 1000 / one.batchTime(0.5),
              0,
              1));
      all.add(
          alone(
              "files of a range query, to those at rest",
              workload,
              one ->
                  one.metric(CatchUpFigures.RANGE_AT_END)
                      / one.metric(CatchUpFigures.RANGE_AT_REST),
              0,
              1.5));
    }
    return all;
  }

  private Target against(
      String what,
      Workload workload,
      ToDoubleFunction<Result> value,
      double most,
      Contender rival) {
    return new Target(
        contender.label() + ", " + what,
        workload,
        Pass.TIME,
        List.of(contender, rival),
        run -> value.applyAsDouble(run.get(0)) / value.applyAsDouble(run.get(1)),
        0,
        most);
  }

  private Target alone(
      String what, Workload workload, ToDoubleFunction<Result> value, double least, double most) {
    return new Target(
        contender.label() + ", " + what,
        workload,
        Pass.TIME,
        List.of(contender),
        run -> value.applyAsDouble(run.get(0)),
        least,
        most);
  }
}
