package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;

/** A source and a transformer that the streamer has never heard of. */
class AddedSourceTest extends StreamerTestBase {
  private static final String STEP = "hoodie.streamer.source.numbers.step";

  /** One number for each round. Only the detail of its position says which was the last. */
  public static final class Numbers implements SourceFactory {
    private final OptionGroup properties = new OptionGroup();
    private final Setting<Integer> step =
        properties.count(STEP, 1, 1, "How far numbers are apart.");

    @Override
    public Map<String, String> stockAliases() {
      return Map.of("NumberSource", "numbers");
    }

    @Override
    public OptionGroup properties() {
      return properties;
    }

    @Override
    public SourceReader open(String name, Context context) {
      return from -> {
        long next = Long.parseLong("0" + from.detail()) + context.settings().get(step);
        Dataset<Row> rows = context.spark().range(next, next + 1).toDF();
        Position after =
            new Position(Optional.of(from.checkpoint().orElse("") + "|"), String.valueOf(next));
        return Optional.of(
            new SourceBatch(new SourceData.Typed(rows, functions.lit(name)), after, 0, 0));
      };
    }
  }

  /** Adds a column from a key of its own. */
  public static final class Unit implements Transformer {
    @Override
    public Dataset<Row> apply(Dataset<Row> rows, Map<String, String> options) {
      return rows.withColumn("unit", functions.lit(options.get("hoodie.streamer.unit.name")));
    }
  }

  @Test
  void factoryOnTheClassPathBringsItsNamesPropertiesAndPosition() throws IOException {
    stream("--source-class", "numbers").assertRefused("numbers is not supported");
    Path jar = folder.resolve("jar");
    Path services = Files.createDirectories(jar.resolve("META-INF/services"));
    Files.writeString(services.resolve(SourceFactory.class.getName()), Numbers.class.getName());
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, before)) {
      Thread.currentThread().setContextClassLoader(loader);
      conf.put(STEP, "0");
      stream("--source-class", "numbers").assertRefused(STEP, "1 or more");
      conf.putAll(Map.of(STEP, "5", "hoodie.streamer.unit.name", "kg"));
      stream("--source-class", "numbers").assertRefused("hoodie.streamer.unit.name");
      run("numbers", "--hoodie-conf", STEP + "s=1").assertRefused(STEP + "s");
      run("numbers").lines(0);
      run("org.apache.hudi.utilities.sources.NumberSource").lines(0);
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
    assertThat(rows("id", "unit")).containsExactlyInAnyOrder("5|kg", "10|kg");
    assertThat(lastCommit()).containsEntry("streamer.checkpoint.key.v2", "||");
  }

  private Cli run(String source, String... more) {
    return stream(
        Stream.concat(
                Stream.of("--source-class", source, "--transformer-class", Unit.class.getName()),
                Stream.of(more))
            .toArray(String[]::new));
  }
}
