package io.giveway.utilities.internal.streamer;

import io.giveway.spark.internal.shim.Plugins;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.utilities.Source;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** Opens a user's {@link Source} by class name. As the fallback, it is not a registered service. */
final class CustomSourceFactory implements SourceFactory {

  @Override
  public Map<String, String> stockAliases() {
    return Map.of();
  }

  @Override
  public OptionGroup properties() {
    return new OptionGroup();
  }

  @Override
  public SourceReader open(String name, Context context) {
    Source source = Plugins.build("--source-class", name, Source.class, List.of());
    long limit = context.limit().orElse(Long.MAX_VALUE);
    boolean emptyCommits = context.settings().is(StreamerOptions.EMPTY_COMMITS, "true");
    return from -> {
      try {
        return source
            .fetch(context.spark(), context.given(), from.checkpoint(), limit)
            .filter(
                next -> emptyCommits || !from.checkpoint().equals(Optional.of(next.checkpoint())))
            .map(CustomSourceFactory::batch);
      } catch (Exception e) {
        throw new HoodieException(name + " has failed", e);
      }
    };
  }

  private static SourceBatch batch(Source.Batch batch) {
    Column origin = functions.lit("a row before checkpoint " + batch.checkpoint());
    return new SourceBatch(
        new SourceData.Typed(batch.rows(), origin), Position.at(batch.checkpoint()), 0, 0);
  }
}
