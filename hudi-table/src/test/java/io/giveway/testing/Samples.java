package io.giveway.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;

/** Samples of each released format. They are never edited: a later release must still read them. */
public final class Samples {
  public static final Path FOLDER = Jvm.ROOT.resolve("hudi-clustering/src/test/formats/v1");

  private Samples() {}

  /** Creates a table without commits, for a sample to be copied into. */
  public static HoodieTableMetaClient emptyTable(File folder) throws IOException {
    return HoodieTableMetaClient.newTableBuilder()
        .setTableName("t")
        .setTableType("COPY_ON_WRITE")
        .initTable(HadoopFSUtils.getStorageConf(new Configuration()), folder.toString());
  }

  public static String text(String name) {
    try {
      return Files.readString(FOLDER.resolve(name)).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
