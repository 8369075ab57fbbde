package io.giveway.testing;

import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;

/** Finds what a rejected or dead plan must not leave behind, using stock Hudi and a listing. */
public final class Leftovers {
  private static final Pattern BASE_FILE = Pattern.compile(".*_(\\d{17})\\.parquet");

  private Leftovers() {}

  /** Lists pending instants, reject markers, owners, prepared groups and uncommitted data files. */
  public static List<String> in(String table, Configuration hadoop) {
    HoodieTableMetaClient metaClient =
        HoodieTableMetaClient.builder()
            .setConf(HadoopFSUtils.getStorageConf(hadoop))
            .setBasePath(table)
            .build();
    List<String> found = new ArrayList<>();
    Set<String> completed = new HashSet<>();
    for (HoodieInstant instant : metaClient.getActiveTimeline().getInstants()) {
      completed.add(instant.requestedTime());
      // Hudi itself resumes an interrupted compaction or clean.
      if (!instant.isCompleted() && !Set.of("compaction", "clean").contains(instant.getAction())) {
        found.add(instant.toString());
      }
    }
    for (String file : files(table, hadoop)) {
      Matcher base = BASE_FILE.matcher(file);
      boolean orphan =
          !file.startsWith(".hoodie/")
              && base.matches()
              && !completed.contains(base.group(1))
              && !metaClient.getArchivedTimeline().containsInstant(base.group(1));
      if (orphan
          || file.startsWith(".hoodie/.tmp/")
          || file.startsWith(".hoodie/.giveway/withdrawn/")
          || file.startsWith(".hoodie/.giveway/prepared/")
          || file.startsWith(".hoodie/.giveway/owners/")) {
        found.add(file);
      }
    }
    return found;
  }

  /** Every file under the folder, by its relative path. */
  public static List<String> files(String folder, Configuration hadoop) {
    List<String> files = new ArrayList<>();
    try {
      collect(new Path(folder).getFileSystem(hadoop), new Path(folder), "", files);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Collections.sort(files);
    return files;
  }

  private static void collect(FileSystem fs, Path folder, String prefix, List<String> files)
      throws IOException {
    if (!fs.exists(folder)) {
      return;
    }
    for (FileStatus entry : fs.listStatus(folder)) {
      String name = prefix + entry.getPath().getName();
      if (entry.isDirectory()) {
        collect(fs, entry.getPath(), name + "/", files);
      } else {
        files.add(name);
      }
    }
  }

  /** Whether a stock Hudi reader listed a plan that was then removed, and should read again. */
  public static boolean isRemovedFile(Throwable failure) {
    return Failures.find(failure, FileNotFoundException.class).isPresent();
  }
}
