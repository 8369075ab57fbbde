package io.giveway.table.internal.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads the lease file in its released format. */
class LeaseFormatTest {
  @Test
  void holdersDurationWinsOverTheRivals(@TempDir Path folder) throws IOException {
    Files.copy(
        Jvm.ROOT.resolve("hudi-clustering/src/test/formats/v1/leases/lease.7"),
        folder.resolve("lease.7"));
    LeaseLock rival =
        new LeaseLock(
            TableRuntime.of("test"),
            FileSystem.getLocal(new Configuration()),
            new org.apache.hadoop.fs.Path(folder.toUri()),
            Duration.ofMillis(5));

    await().during(Duration.ofMillis(300)).until(() -> !rival.tryAcquire());

    assertThat(folder.resolve("lease.8")).doesNotExist();
  }
}
