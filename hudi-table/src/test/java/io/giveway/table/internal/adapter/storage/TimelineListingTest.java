package io.giveway.table.internal.adapter.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.runtime.Threshold;
import io.giveway.testing.TestS3;
import io.giveway.testing.Thresholds;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A timeline on S3, which lists page by page. */
@Tag("slow")
class TimelineListingTest {
  private static final int PAGE = 10;

  @RegisterExtension private final Thresholds thresholds = new Thresholds();
  private final AtomicInteger pages = new AtomicInteger();

  @AfterEach
  void stopListening() {
    TestS3.listen(call -> {}, call -> {});
  }

  @Test
  void longTimelineIsListedAgainIfTheArchiverPassesAPage() throws IOException {
    Configuration hadoop = TestS3.hadoop();
    hadoop.setInt("fs.s3a.paging.maximum", PAGE);
    hadoop.setBoolean("fs.s3a.impl.disable.cache", true);
    String table = TestS3.newFolder();
    StoragePath timeline = new StoragePath(table, ".hoodie/timeline");
    List<StoragePath> files =
        IntStream.range(1000, 1025)
            .mapToObj(time -> new StoragePath(timeline, time + ".commit"))
            .toList();
    FencedStorage storage = new FencedStorage(table, HadoopFSUtils.getStorageConf(hadoop));
    thresholds.lower(Threshold.ONE_PAGE_FILES, PAGE);
    files.forEach(file -> Uncheck.run(() -> storage.create(file).close()));
    int archived = PAGE + 7;
    TestS3.listen(
        call -> {
          if (call.is("ListObjectsV2") && pages.incrementAndGet() == 2) {
            files.subList(0, archived).forEach(file -> Uncheck.get(() -> storage.deleteFile(file)));
          }
        },
        call -> {});

    assertThat(storage.listDirectEntries(timeline, file -> true))
        .extracting(StoragePathInfo::getPath)
        .containsExactlyElementsOf(files.subList(archived, files.size()));

    pages.set(2); // Past the archiver.
    storage.listDirectEntries(timeline, file -> true);
    assertThat(pages).as("a short timeline is listed once").hasValue(3);
  }
}
