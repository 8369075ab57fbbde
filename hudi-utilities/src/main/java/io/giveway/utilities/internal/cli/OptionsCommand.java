package io.giveway.utilities.internal.cli;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.util.Failures;
import io.giveway.utilities.internal.shim.SparkInternals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command with Hudi's options from a file and from flags. */
public abstract class OptionsCommand extends BaseCommand {

  @Option(
      names = "--props",
      paramLabel = "FILE",
      order = 90,
      description = "A file of Hudi options, one key=value on each line.")
  @Nullable String props;

  @Option(
      names = "--hoodie-conf",
      paramLabel = "KEY=VALUE",
      order = 91,
      description = "One Hudi option, which wins over the file. Can be repeated.")
  List<String> confs = new ArrayList<>();

  /** With the {@code spark.hadoop.*} settings, as a Spark session would have it. */
  protected final Configuration hadoop() {
    return SparkInternals.defaultHadoopConf();
  }

  /** A table's path. Hudi stores paths in plans, so a relative one will not do. */
  protected final String qualified(String flag, String path) {
    String full = full(flag, path, hadoop());
    org.apache.hadoop.fs.Path given = new org.apache.hadoop.fs.Path(path);
    return given.isAbsolute() ? given.toString() : full;
  }

  /** The absolute form of a path, with its scheme. */
  public static String full(String what, String path, Configuration hadoop) {
    try {
      org.apache.hadoop.fs.Path given = new org.apache.hadoop.fs.Path(path);
      return given.getFileSystem(hadoop).makeQualified(given).toString();
    } catch (IOException | RuntimeException e) {
      throw new GivewayException(
          "Cannot open %s '%s': %s. Correct it, or add the jars of its file system."
              .formatted(what, path, Failures.describe(e)));
    }
  }

  protected final Map<String, String> options() {
    Map<String, String> options = new HashMap<>();
    if (props != null) {
      options.putAll(PropertiesFile.read(props, hadoop()));
    }
    options.putAll(confs());
    return options;
  }

  /** Those of the flags alone. */
  protected final Map<String, String> confs() {
    Map<String, String> options = new HashMap<>();
    for (String conf : confs) {
      String[] parts = conf.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank()) {
        // Not the text itself: it may be a secret that lost its key.
        throw new GivewayException(
            "Value number %d of --hoodie-conf is not of the form key=value."
                .formatted(confs.indexOf(conf) + 1));
      }
      options.put(parts[0].strip(), parts[1].strip());
    }
    return options;
  }
}
