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
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that takes Hudi options from {@code --props} and {@code --hoodie-conf}. */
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
      description = "One Hudi option, which overrides the file. Can be repeated.")
  List<String> confs = new ArrayList<>();

  protected final Configuration hadoop() {
    return SparkInternals.defaultHadoopConf();
  }

  /** Makes a table's path absolute, because Hudi stores paths in plans. */
  protected final String qualified(String flag, String path) {
    String full = full(flag, path, hadoop());
    Path given = new Path(path);
    return given.isAbsolute() ? given.toString() : full;
  }

  /** Returns the absolute path with its scheme. {@code what} names the path in errors. */
  public static String full(String what, String path, Configuration hadoop) {
    try {
      Path given = new Path(path);
      return given.getFileSystem(hadoop).makeQualified(given).toString();
    } catch (IOException | RuntimeException e) {
      throw new GivewayException(
          "Cannot open %s '%s': %s. Correct the path, or add the jars of its file system."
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

  /** Returns only the options from {@code --hoodie-conf}. */
  protected final Map<String, String> confs() {
    Map<String, String> options = new HashMap<>();
    for (String conf : confs) {
      String[] parts = conf.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank()) {
        // Do not print the value: it may be a secret whose key was left out.
        throw new GivewayException(
            "Value number %d of --hoodie-conf is not of the form key=value."
                .formatted(confs.indexOf(conf) + 1));
      }
      options.put(parts[0].strip(), parts[1].strip());
    }
    return options;
  }
}
