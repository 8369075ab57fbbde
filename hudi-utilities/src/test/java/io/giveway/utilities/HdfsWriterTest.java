package io.giveway.utilities;

import io.giveway.spark.files.RecoverableWriterContract;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** The recoverable writer on a real HDFS. */
class HdfsWriterTest extends RecoverableWriterContract {
  private static MiniDFSCluster hdfs;

  @BeforeAll
  static void start(@TempDir Path data) throws IOException {
    hdfs = HdfsIT.start(data);
  }

  @AfterAll
  static void stop() {
    hdfs.shutdown();
  }

  @Override
  protected Configuration hadoop() {
    Configuration hadoop = new Configuration();
    hadoop.setInt("dfs.replication", 1);
    return hadoop;
  }

  @Override
  protected String newFolder() {
    return hdfs.getURI() + "/" + UUID.randomUUID();
  }
}
