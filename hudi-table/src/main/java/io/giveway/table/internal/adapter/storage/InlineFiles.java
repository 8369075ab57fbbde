package io.giveway.table.internal.adapter.storage;

import java.io.IOException;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.hadoop.fs.inline.HadoopInLineFSUtils;
import org.apache.hudi.hadoop.fs.inline.InLineFileSystem;
import org.apache.hudi.hadoop.fs.inline.InLineFsDataInputStream;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HoodieHadoopStorage;
import org.apache.hudi.storage.inline.InLineFSUtils;

/**
 * Hudi's view of a log block as a file, with streams that close the log file. Hudi 1.2.0 leaves it
 * open, so on S3 a job that reads the metadata table soon runs out of connections.
 */
public final class InlineFiles extends InLineFileSystem {
  private InlineFiles() {}

  /** Wraps the storage of log blocks in this file system. Returns any other storage as is. */
  public static HoodieStorage closing(HoodieStorage storage) {
    if (!(storage.getFileSystem() instanceof InLineFileSystem stock)) {
      return storage;
    }
    InlineFiles files = new InlineFiles();
    Configuration hadoop = storage.getConf().unwrapAs(Configuration.class);
    Uncheck.run(() -> files.initialize(stock.getUri(), hadoop));
    files.setConf(hadoop);
    return new HoodieHadoopStorage(files);
  }

  @Override
  public FSDataInputStream open(Path block, int buffer) throws IOException {
    Path log = HadoopInLineFSUtils.getOuterFilePathFromInlinePath(block);
    StoragePath place = HadoopFSUtils.convertToStoragePath(block);
    FSDataInputStream whole = log.getFileSystem(getConf()).open(log, buffer);
    return new InLineFsDataInputStream(
        InLineFSUtils.startOffset(place), whole, InLineFSUtils.length(place)) {
      @Override
      public void close() throws IOException {
        whole.close();
      }
    };
  }
}
