package io.giveway.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A real HDFS on loopback, which all tests of a JVM share. */
public final class TestHdfs {
  private static MiniDFSCluster cluster;

  private TestHdfs() {}

  public static synchronized String newFolder() {
    if (cluster == null) {
      File data = Path.of("target", "hdfs-" + UUID.randomUUID()).toAbsolutePath().toFile();
      Configuration conf = new Configuration();
      // TestSpark takes this file out of the defaults. Without it, the name nodes of all JVMs
      // would keep their edits in one folder under /tmp.
      conf.addResource("hdfs-default.xml");
      conf.set("fs.file.impl", LocalFileSystem.class.getName());
      conf.setBoolean("fs.file.impl.disable.cache", true);
      conf.setInt("dfs.heartbeat.interval", 1);
      cluster = Uncheck.get(() -> new MiniDFSCluster.Builder(conf, data).numDataNodes(1).build());
      Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(data)));
    }
    return cluster.getURI() + "/" + UUID.randomUUID();
  }
}
