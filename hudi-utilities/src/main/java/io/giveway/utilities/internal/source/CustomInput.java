package io.giveway.utilities.internal.source;

import io.giveway.utilities.Source;
import io.giveway.utilities.internal.rows.Trees;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.SparkSession;

/** A user's own {@link Source}. */
record CustomInput(SparkSession spark, Source source, Map<String, String> options, long limit)
    implements Input {
  @Override
  public Optional<Fetch> fetch(Position from) {
    Optional<Source.Batch> batch;
    try {
      batch = source.fetch(spark, options, from.checkpoint(), limit);
    } catch (Exception e) {
      throw new HoodieException(source.getClass().getName() + " has failed", e);
    }
    return batch
        .filter(next -> !from.checkpoint().equals(Optional.of(next.checkpoint())))
        .map(
            next ->
                new Fetch(
                    columns ->
                        Trees.items(next.rows(), "a row before checkpoint " + next.checkpoint()),
                    Position.at(next.checkpoint()),
                    0,
                    Set.of(),
                    Set.of()));
  }
}
