package io.giveway.clustering.model;

import io.giveway.table.internal.runtime.ProtocolStep;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieTableType;

/**
 * Two writers, two plans and a reaper on one table, and the order in which they move.
 *
 * @param moves the start of the schedule; after it, everybody takes turns until all have ended
 */
record Scenario(
    HoodieTableType type, int version, List<Write> writes, List<Job> jobs, List<Move> moves) {
  enum Operation {
    UPDATE,
    /** Packs a new row into a file group that has no plan in the write's view. */
    INSERT,
    OVERWRITE,
    /** Evicts the plans, then replaces every file group. */
    DROP,
    /** Finds its row before it has an instant, as SQL does. */
    SCAN_AND_UPDATE
  }

  enum Writer {
    GIVEWAY,
    /** Its markers cannot be written. */
    GIVEWAY_WITHOUT_MARKERS,
    /** Takes the lock, and knows nothing else of the protocol. */
    STOCK
  }

  enum Planning {
    GIVEWAY,
    /** Publishes its draft however stale, as a job without the lock does. */
    STOCK,
    /** Runs whichever plan is pending. */
    NONE,
    /** Reads its rows first, and requests a plan once it has caught up. */
    CATCH_UP
  }

  enum Fate {
    GO_ON,
    CRASH,
    /** A storage error. */
    FAIL
  }

  /** Where a write can stand, beside the protocol's own steps. */
  enum Point {
    FILES_WRITTEN
  }

  record Write(Writer writer, Operation operation, int key) {}

  /** A plan takes the file groups whose bits are set. */
  record Job(Planning planning, int groups) {
    List<FileSlice> choose(List<FileSlice> all) {
      return IntStream.range(0, all.size())
          .filter(i -> (groups >> i & 1) == 1)
          .mapToObj(all::get)
          .toList();
    }
  }

  /**
   * Runs an actor until it is at the step, has to wait, or has ended.
   *
   * @param actor 0 and 1 are the jobs, 2 and 3 the writers, 4 is the reaper
   * @param timePasses first, every heartbeat runs out, also those of the living
   */
  record Move(int actor, Enum<?> until, Fate fate, boolean timePasses) {}

  /** The same writers, beside jobs of which at least the first catches up. */
  static Arbitrary<Scenario> withCatchUp() {
    return Combinators.combine(any(), Arbitraries.of(true, false), Arbitraries.of(true, false))
        .as(Scenario::catchingUp);
  }

  private Scenario catchingUp(boolean both, boolean afterAWrite) {
    List<Move> opening =
        new ArrayList<>(List.of(new Move(0, ProtocolStep.GROUP_PREPARED, Fate.GO_ON, false)));
    if (afterAWrite) {
      opening.add(new Move(2, ProtocolStep.WRITE_COMMITTED, Fate.GO_ON, false));
    }
    return new Scenario(
        type,
        version,
        writes,
        List.of(
            new Job(Planning.CATCH_UP, jobs.get(0).groups()),
            both ? new Job(Planning.CATCH_UP, jobs.get(1).groups()) : jobs.get(1)),
        Stream.concat(opening.stream(), moves.stream()).toList());
  }

  static Arbitrary<Scenario> any() {
    Arbitrary<Write> write =
        Combinators.combine(
                Arbitraries.of(Writer.class),
                Arbitraries.of(Operation.class),
                Arbitraries.integers().between(0, 2))
            .as(Write::new)
            // Without Giveway, a stale scan loses its update and a drop fails.
            .filter(
                one ->
                    one.writer() != Writer.STOCK || one.operation().compareTo(Operation.DROP) < 0)
            // A drop learns that a running plan is leaving only through its marker.
            .filter(one -> one.writer() == Writer.GIVEWAY || one.operation() != Operation.DROP);
    Arbitrary<Planning> planning =
        Arbitraries.frequency(
            Tuple.of(2, Planning.GIVEWAY), Tuple.of(2, Planning.STOCK), Tuple.of(1, Planning.NONE));
    Arbitrary<Integer> groups = Arbitraries.of(7, 7, 3, 5, 6, 1, 2, 4);
    return Combinators.combine(
            Arbitraries.of(HoodieTableType.class),
            Arbitraries.of(9, 6),
            write.list().ofSize(2),
            Combinators.combine(planning, groups).as(Job::new).list().ofSize(2),
            schedules())
        .as(Scenario::new);
  }

  /** Every job and writer first goes part of its way, so that most scenarios hold a race. */
  private static Arbitrary<List<Move>> schedules() {
    Arbitrary<ProtocolStep> midPlan =
        Arbitraries.of(
            ProtocolStep.PLAN_DRAFTED,
            ProtocolStep.PLAN_SCHEDULED,
            ProtocolStep.PLAN_CLAIMED,
            ProtocolStep.PLAN_REWRITTEN);
    Arbitrary<Enum<?>> midWrite =
        Arbitraries.of(
            ProtocolStep.WRITE_BEGINS,
            ProtocolStep.WRITE_READY,
            ProtocolStep.WRITE_STARTED,
            Point.FILES_WRITTEN);
    Arbitrary<List<Move>> opening =
        Combinators.combine(midPlan, midPlan, midWrite, midWrite, Arbitraries.shuffle(0, 1, 2, 3))
            .as(
                (a, b, c, d, order) ->
                    order.stream()
                        .map(
                            actor ->
                                new Move(
                                    actor,
                                    List.<Enum<?>>of(a, b, c, d).get(actor),
                                    Fate.GO_ON,
                                    false))
                        .toList());
    Arbitrary<List<Move>> rest =
        Arbitraries.of(0, 1, 2, 3, 4)
            .flatMap(Scenario::move)
            .list()
            .ofMaxSize(10)
            .withSizeDistribution(RandomDistribution.uniform());
    return Combinators.combine(opening, rest)
        .as((first, then) -> Stream.concat(first.stream(), then.stream()).toList());
  }

  private static Arbitrary<Move> move(int actor) {
    List<Enum<?>> steps =
        new ArrayList<>(
            List.of(
                ProtocolStep.ROLLBACK_SCHEDULED,
                ProtocolStep.ROLLBACK_SWEPT,
                ProtocolStep.ROLLBACK_DONE));
    if (actor < 2) {
      steps.addAll(
          EnumSet.of(
              ProtocolStep.PLAN_DRAFTED,
              ProtocolStep.PLAN_SCHEDULED,
              ProtocolStep.PLAN_CLAIMED,
              ProtocolStep.PLAN_REWRITTEN,
              ProtocolStep.PLAN_PASSED,
              ProtocolStep.PLAN_COMMITTED));
    } else if (actor < 4) {
      steps.addAll(EnumSet.range(ProtocolStep.WRITE_READY, ProtocolStep.WRITE_COMMITTED));
      steps.add(Point.FILES_WRITTEN);
    }
    return Combinators.combine(
            Arbitraries.of(steps),
            Arbitraries.frequency(
                Tuple.of(actor < 4 ? 8 : 2, Fate.GO_ON),
                Tuple.of(1, Fate.CRASH),
                Tuple.of(1, Fate.FAIL)),
            Arbitraries.frequency(Tuple.of(actor < 4 ? 9 : 1, false), Tuple.of(1, true)))
        .as((step, fate, timePasses) -> new Move(actor, step, fate, timePasses));
  }
}
