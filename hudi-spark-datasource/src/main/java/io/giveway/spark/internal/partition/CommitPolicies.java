package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.shim.Plugins;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Builds the policies that the options list. */
final class CommitPolicies {
  record Named(String kind, PartitionCommitPolicy policy) {}

  private CommitPolicies() {}

  static List<Named> of(
      Settings settings, PartitionedOutput output, Configuration hadoop, BooleanSupplier stopped) {
    requirePolicy(settings, PartitionOptions.HTTP_URL, "http");
    requirePolicy(settings, PartitionOptions.POLICY_CLASS, "custom");
    requirePolicy(settings, PartitionOptions.SUCCESS_FILE, "success-file");
    List<Named> policies = new ArrayList<>();
    for (String kind : PartitionCommit.kinds(settings)) {
      PartitionCommitPolicy policy =
          switch (kind) {
            case "default" -> event -> {}; // The event's own commit has recorded it.
            case "success-file" -> successFile(settings.get(PartitionOptions.SUCCESS_FILE), hadoop);
            case "metastore" -> output.metastore();
            case "http" -> new HttpPolicy(settings);
            case "cluster" -> output.cluster(stopped);
            case "custom" -> custom(settings);
            default ->
                throw new GivewayException(
                    "Option %s lists %s, which is not a policy. Choose from: default, success-file, metastore, http, cluster, custom."
                        .formatted(PartitionOptions.POLICIES.key(), kind));
          };
      policies.add(new Named(kind, policy));
    }
    return policies;
  }

  private static void requirePolicy(Settings settings, Setting<String> option, String kind) {
    if (settings.find(option).isPresent() && !PartitionCommit.kinds(settings).contains(kind)) {
      throw new GivewayException(
          "Option %s has no effect without policy %s. Add that policy to %s, or remove the option."
              .formatted(option.key(), kind, PartitionOptions.POLICIES.key()));
    }
  }

  private static PartitionCommitPolicy successFile(String name, Configuration hadoop) {
    if (!name.matches("[^/:\\\\]*\\w[^/:\\\\]*")
        || name.matches(".*\\.(parquet|orc|hfile|lance)|.*\\.log.*|\\.hoodie.*")) {
      throw new GivewayException(
          "Option %s is '%s', but must be a plain file name that Hudi cannot mistake for one of its own files, such as _SUCCESS."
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
            .find(PartitionOptions.POLICY_PARAMETERS)
            .map(text -> List.of(text.split(";", -1)))
            .orElse(List.of());
    return Plugins.build(
        PartitionOptions.POLICY_CLASS.key(),
        settings.get(PartitionOptions.POLICY_CLASS),
        PartitionCommitPolicy.class,
        arguments);
  }
}
