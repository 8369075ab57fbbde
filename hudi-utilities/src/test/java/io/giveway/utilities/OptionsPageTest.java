package io.giveway.utilities;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.RequiredHudiOption;
import io.giveway.spark.internal.config.FileOptions;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.testing.Golden;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.format.CsvOptions;
import io.giveway.utilities.internal.source.SchemaProvider;
import io.giveway.utilities.internal.source.SourceFactory;
import java.io.IOException;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** docs/options.md is generated from the declarations. {@code -Dupdate} rewrites it. */
class OptionsPageTest {
  @Test
  void pageListsEveryOption() throws IOException {
    Golden.assertMatches("docs/options.md", page());
  }

  private static String page() {
    StringBuilder page =
        new StringBuilder(
            """
            # Options

            <!-- Generated from the classes that declare the options: see docs/testing.md. -->

            Set options wherever Hudi reads them: on the writer, with SQL `SET`, in `TBLPROPERTIES` or in
            `hudi-defaults.conf`. A write uses Giveway if the strategy option names one of its strategies, if any
            `hoodie.giveway.*` option is set, or if the table is [enabled](operations.md#enable-and-disable).
            Options about clustering, locks and heartbeats also reach DataFrame writes from `SET`, and
            `toTable` streams from `TBLPROPERTIES`. A misspelt `hoodie.giveway.*` option is refused.

            Hudi's other options keep their meaning, among them `hoodie.clustering.plan.strategy.*`.
            """);
    section(page, "Clustering", Options.ALL.list());
    section(page, "Writing files, heartbeats and the lock", TableOptions.ALL.list());
    section(page, "Streams", StreamOptions.ALL.list());
    section(page, "Partition commit", PartitionOptions.ALL.list());
    section(page, "The streamer", StreamerOptions.ALL.list());
    section(page, "Properties of Hudi's streamer", stockProperties());
    section(page, "Rolling files", FileOptions.ALL.list());
    page.append(
        """

        ## Options that Giveway sets

        Leave these out. Any other value is refused before anything is written.

        | Option | Value | Why |
        | --- | --- | --- |
        """);
    RequiredHudiOption.ALL.forEach(
        derived ->
            page.append(
                "| `%s` | `%s` | %s |\n"
                    .formatted(derived.key(), derived.value(), derived.reason())));
    return page.append(
"""

With a partitioned record index and column statistics, Giveway also sets
`hoodie.embed.timeline.server=true`: Hudi cannot update both without that server.
""")
        .toString();
  }

  private static List<Setting<?>> stockProperties() {
    return Stream.concat(
            ServiceLoader.load(SourceFactory.class).stream()
                .map(factory -> factory.get().properties()),
            Stream.of(SchemaProvider.PROPERTIES, CsvOptions.ALL))
        .flatMap(group -> group.list().stream())
        .toList();
  }

  private static void section(StringBuilder page, String title, List<Setting<?>> options) {
    page.append(
        "\n## "
            + title
            + "\n\n| Option | Value | Default | Meaning |\n| --- | --- | --- | --- |\n");
    for (Setting<?> option : options) {
      String fallback = option.fallback().isEmpty() ? "none" : "`" + option.fallback() + "`";
      page.append(
          "| `%s` | %s | %s | %s |\n"
              .formatted(option.key(), option.type(), fallback, option.description()));
    }
  }
}
