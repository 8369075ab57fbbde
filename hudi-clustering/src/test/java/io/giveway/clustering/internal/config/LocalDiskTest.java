package io.giveway.clustering.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.disk.LocalDisk;
import io.giveway.table.internal.disk.SharedClock;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalDiskTest {
  private static final URI LOCAL = URI.create("file:///");
  private static final String SKEW = "hoodie.time.generator.max_expected_clock_skew_ms";

  private final Configuration hadoop = new Configuration(false);
  @TempDir private java.nio.file.Path folder;

  @Test
  void leavesAndReportsWhatHadoopDoes() throws IOException {
    Files.setAttribute(folder, "unix:mode", 02775);
    hadoop.set("fs.permissions.umask-mode", "007");
    FileSystem stock = open(new LocalFileSystem());
    FileSystem ours = open(new LocalDisk());
    assertThat(fill(ours, "ours")).hasSize(5).isEqualTo(fill(stock, "stock"));
    for (String name : List.of("ours", "ours/a b", "ours/a b/moved")) {
      assertThat(facts(ours.getFileStatus(path(name))))
          .isEqualTo(facts(stock.getFileStatus(path(name))));
    }
    assertThatThrownBy(() -> ours.getFileStatus(path("none")))
        .isInstanceOf(FileNotFoundException.class);
  }

  @Test
  void findsDamageAndNeverRenamesOverAFile() throws IOException {
    FileSystem ours = open(new LocalDisk());
    fill(ours, "t");
    ours.create(path("other")).close();
    assertThat(ours.rename(path("other"), path("t/a b/moved"))).isFalse();
    Files.write(folder.resolve("t/a b/moved"), new byte[] {8});
    try (InputStream in = ours.open(path("t/a b/moved"))) {
      assertThatThrownBy(in::readAllBytes).isInstanceOf(ChecksumException.class);
    }
  }

  @Test
  void servesOnlyItsOwnConfigurationAndYieldsToTheUsers() throws IOException {
    Configuration copy = new Configuration(hadoop);
    LocalDisk.useIn(copy, "/table");
    assertThat(FileSystem.get(LOCAL, copy)).isInstanceOf(LocalDisk.class);
    assertThat(copy.getPropertySources("fs.file.impl")).isNull();
    assertThat(FileSystem.get(LOCAL, new Configuration())).isNotInstanceOf(LocalDisk.class);
    hadoop.set("fs.file.impl", "mine");
    LocalDisk.useIn(hadoop, "file:/table");
    assertThat(hadoop.get("fs.file.impl")).isEqualTo("mine");
  }

  @Test
  void isNotNamedToTheFileSystemOfAnotherStore() {
    Configuration copy = new Configuration(hadoop);
    LocalDisk.useIn(copy, "s3a://bucket/table");
    copy.set("fs.defaultFS", "s3a://bucket");
    LocalDisk.useIn(copy, "/table");
    assertThat(copy.get("fs.file.impl")).isNull();
  }

  @Test
  void shortensTheSleepOnlyWhereThereIsOneClock() {
    assertThat(overrides(Map.of())).containsEntry(SKEW, "1");
    assertThat(overrides(Map.of(SKEW, "50"))).doesNotContainKey(SKEW);
    assertThat(
            overrides(
                Map.of(
                    TableOptions.LOCK.key(),
                    "org.apache.hudi.hive.transaction.lock.HiveMetastoreBasedLockProvider")))
        .doesNotContainKey(SKEW);
    assertThat(SharedClock.isCertain(URI.create("hdfs:///tmp/t"))).isFalse();
    assertThat(SharedClock.isCertain(URI.create("file:///dev/fd/t")))
        .as("an unknown type")
        .isFalse();
  }

  private Map<String, String> overrides(Map<String, String> given) {
    return TableSetup.ofWritingJob(
            folder.resolve("new/table").toString(), new Configuration(), given)
        .overrides();
  }

  private FileSystem open(FileSystem fs) throws IOException {
    fs.initialize(LOCAL, hadoop);
    return fs;
  }

  private Path path(String name) {
    return new Path(folder.resolve(name).toString());
  }

  /** Writes a few files, and returns the name and mode of all that is then on the disk. */
  private Map<String, Object> fill(FileSystem fs, String name) throws IOException {
    try (OutputStream out = fs.create(path(name + "/a b/file"))) {
      out.write(7);
    }
    assertThat(fs.rename(path(name + "/a b/file"), path(name + "/a b/moved"))).isTrue();
    fs.mkdirs(path(name + "/sticky"));
    fs.setPermission(path(name + "/sticky"), new FsPermission((short) 01707));
    Map<String, Object> modes = new HashMap<>();
    try (Stream<java.nio.file.Path> files = Files.walk(folder.resolve(name))) {
      for (java.nio.file.Path file : files.toList()) {
        modes.put(
            folder.resolve(name).relativize(file).toString(),
            Files.getAttribute(file, "unix:mode"));
      }
    }
    return modes;
  }

  private static List<Object> facts(FileStatus file) {
    return List.of(
        file.getPath(),
        file.getLen(),
        file.isDirectory(),
        file.getBlockSize(),
        file.getModificationTime(),
        file.getPermission(),
        file.getOwner(),
        file.getGroup());
  }
}
