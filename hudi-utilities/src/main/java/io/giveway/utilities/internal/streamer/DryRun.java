package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;

/** Prints what the next batch would do, and writes nothing. */
record DryRun(SparkSession spark, StreamSetup setup, Consumer<String> print) {
  private static final int ROWS = 5;

  void show(String source, SourceReader input, Checkpoints.Flags flags, Pipeline pipeline) {
    Optional<GuardedTable> table =
        GuardedTable.find(Sessions.context(spark, setup.path()), setup.to().setup());
    Map<String, String> state =
        table.map(found -> Checkpoints.writer().read(found, found.timeline())).orElse(Map.of());
    Position from = new Checkpoints(table, state, flags).position();
    print.accept("table: %s (%s)".formatted(setup.path(), table.isPresent() ? "exists" : "new"));
    print.accept(
        "keys: %s; ordering: %s; partitions: %s"
            .formatted(setup.keys(), setup.ordering(), setup.partitionFields()));
    print.accept(
        "source: %s, from checkpoint %s".formatted(source, from.checkpoint().orElse("none")));
    Optional<SourceBatch> batch = input.fetch(from);
    if (batch.isEmpty()) {
      print.accept("no new input");
      return;
    }
    try (BatchRows rows = pipeline.run(batch.get(), new Pipeline.Start(table, state, from, true))) {
      print.accept(
          "next batch: %d rows, %d rejects, lag %d, to checkpoint %s"
              .formatted(
                  rows.written().rowCount(),
                  rows.rejectCount(),
                  batch.get().lag(),
                  batch.get().next().checkpoint().orElse("none")));
      print.accept("schema: " + rows.written().type().catalogString());
      rows.written().rows().toJSON().takeAsList(ROWS).forEach(row -> print.accept("row: " + row));
    }
  }
}
