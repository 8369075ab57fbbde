package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.internal.session.Plugins;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Builds the policies that the options list. */
final class Policies {
  record Named(String kind, PartitionCommitPolicy policy) {}

  private static final List<String> KINDS =
      List.of("default", "success-file", "metastore", "http", "cluster", "custom");

  private Policies() {}

  static List<Named> of(
      Settings settings, Output output, Configuration hadoop, BooleanSupplier stopped) {
    List<String> kinds = PartitionCommit.kinds(settings);
    Map.of(
            PartitionOptions.HTTP_URL,
            "http",
            PartitionOptions.POLICY_CLASS,
            "custom",
            PartitionOptions.SUCCESS_FILE,
            "success-file")
        .forEach(
            (option, kind) -> {
              if (settings.text(option.key()).isPresent() && !kinds.contains(kind)) {
                throw new GivewayException(
                    "Option %s has no effect without policy %s. Add that to %s, or remove the option."
                        .formatted(option.key(), kind, PartitionOptions.POLICIES.key()));
              }
            });
    return kinds.stream()
        .map(
            kind ->
                new Named(
                    kind,
                    switch (kind) {
                      case "default" ->
                          event -> {}; // The commit that made the event has recorded it.
                      case "success-file" ->
                          successFile(settings.get(PartitionOptions.SUCCESS_FILE), hadoop);
                      case "metastore" -> output.metastore();
                      case "http" -> new HttpPolicy(settings);
                      case "cluster" -> output.cluster(stopped);
                      case "custom" -> custom(settings);
                      default ->
                          throw new GivewayException(
                              "Option %s lists %s, which is no policy. Use some of: %s."
                                  .formatted(
                                      PartitionOptions.POLICIES.key(),
                                      kind,
                                      String.join(", ", KINDS)));
                    }))
        .toList();
  }

  private static PartitionCommitPolicy successFile(String name, Configuration hadoop) {
    if (!name.matches("[^/:\\\\]*\\w[^/:\\\\]*")
        || name.matches(".*\\.(parquet|orc|hfile|lance)|.*\\.log.*|\\.hoodie.*")) {
      throw new GivewayException(
          "Option %s is '%s', but must be a plain file name that Hudi cannot take for its own, such as _SUCCESS."
              .formatted(PartitionOptions.SUCCESS_FILE.key(), name));
    }
    return event -> {
      Path file = new Path(event.table() + "/" + event.partition() + "/" + name);
      file.getFileSystem(hadoop).create(file, true).close();
    };
  }

  private static PartitionCommitPolicy custom(Settings settings) {
    List<String> arguments =
        settings
            .text(PartitionOptions.POLICY_PARAMETERS.key())
            .map(text -> List.of(text.split(";", -1)))
            .orElse(List.of());
    return Plugins.build(
        PartitionOptions.POLICY_CLASS.key(),
        settings.get(PartitionOptions.POLICY_CLASS),
        PartitionCommitPolicy.class,
        arguments);
  }
}
