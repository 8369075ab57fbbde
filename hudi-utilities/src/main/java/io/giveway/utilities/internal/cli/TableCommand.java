package io.giveway.utilities.internal.cli;

import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import picocli.CommandLine.Option;

/** A command on an existing table. */
public abstract class TableCommand extends OptionsCommand {
  @Option(
      names = {"--base-path", "-sp"},
      required = true,
      paramLabel = "PATH",
      description = "The table's folder.")
  String basePath = "";

  /** Returns an engine context for work that needs no Spark job. */
  protected final HoodieEngineContext localContext() {
    return new HoodieLocalEngineContext(HadoopFSUtils.getStorageConf(hadoop()));
  }

  protected final String path() {
    return qualified("--base-path", basePath);
  }
}
