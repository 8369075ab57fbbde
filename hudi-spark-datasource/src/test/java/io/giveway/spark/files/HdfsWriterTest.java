package io.giveway.spark.files;

import io.giveway.testing.TestHdfs;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;

/** The recoverable writer on a real HDFS. */
@Tag("slow")
class HdfsWriterTest extends RecoverableWriterContract {

  @Override
  protected Configuration hadoop() {
    Configuration hadoop = new Configuration();
    hadoop.setInt("dfs.replication", 1);
    return hadoop;
  }

  @Override
  protected String newFolder() {
    return TestHdfs.newFolder();
  }
}
