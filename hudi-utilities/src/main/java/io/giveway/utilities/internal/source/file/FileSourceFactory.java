package io.giveway.utilities.internal.source.file;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.cli.OptionsCommand;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.format.CsvOptions;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** The sources that read a folder. Each is named for its format. */
public final class FileSourceFactory implements SourceFactory {
  private static final OptionGroup PROPERTIES = new OptionGroup();

  static final Setting<String> ROOT =
      PROPERTIES.text(
          StreamerOptions.STOCK_PREFIX + "source.dfs.root", "", "The folder of the input files.");

  static {
    PROPERTIES.family(CsvOptions.PREFIX);
  }

  @Override
  public Map<String, String> stockAliases() {
    return Map.of(
        "JsonDFSSource",
        "json",
        "CsvDFSSource",
        "csv",
        "ParquetDFSSource",
        "parquet",
        "AvroDFSSource",
        "avro",
        "ORCDFSSource",
        "orc");
  }

  @Override
  public OptionGroup properties() {
    return PROPERTIES;
  }

  @Override
  public void check(Settings settings, String tablePath, Configuration hadoop) {
    Optional<String> root =
        settings.find(ROOT).map(folder -> OptionsCommand.full(ROOT.key(), folder, hadoop) + "/");
    for (String output :
        List.of(
            tablePath,
            settings.get(StreamerOptions.REJECTS),
            settings.get(StreamerOptions.ARCHIVE))) {
      String full = output.isEmpty() ? "" : OptionsCommand.full("the folder", output, hadoop) + "/";
      if (root.filter(full::startsWith)
          .filter(above -> !full.substring(above.length() - 1).matches(".*/[._].*"))
          .isPresent()) {
        throw new GivewayException(
            "%s is inside %s, so the streamer would read its own output. Move it out."
                .formatted(output, ROOT.key()));
      }
    }
  }

  @Override
  public SourceReader open(String format, Context context) {
    return new FileSource(context, new FormatReader(format, context.settings()));
  }
}
