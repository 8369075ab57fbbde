package io.giveway.table.internal.write;

import io.giveway.clustering.GivewayException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodiePartitionMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/** Refuses partition values that Hudi would not keep as the name of a folder in the table. */
public final class PartitionCheck {
  private static final Pattern LEAVES_THE_TABLE =
      Pattern.compile("(^|/)(\\.|\\.\\.|\\.hoodie)(/|$)");
  private static final String ADVICE =
      "Nothing was committed. Change such values in the partition column";

  private PartitionCheck() {}

  public static void run(HoodieTableMetaClient table, String write, HoodieCommitMetadata commit) {
    List<String> outside =
        commit.getWritePartitionPaths().stream().filter(LEAVES_THE_TABLE.asPredicate()).toList();
    if (!outside.isEmpty()) { // guard: partition-folder
      for (String partition : outside) {
        Uncheck.run(() -> removeFiles(table, write, partition, commit.getWriteStats(partition)));
      }
      throw new GivewayException(
          "The partition value '%s' names a folder outside the table's data. %s."
              .formatted(outside.get(0), ADVICE));
    }
  }

  /** Deletes the write's files in a refused partition, where a rollback would not find them. */
  private static void removeFiles(
      HoodieTableMetaClient table, String write, String partition, List<HoodieWriteStat> files)
      throws IOException {
    HoodieStorage storage = table.getStorage();
    StoragePath folder = FSUtils.constructAbsolutePath(table.getBasePath(), partition);
    for (HoodieWriteStat file : files) {
      storage.deleteFile(new StoragePath(folder, new StoragePath(file.getPath()).getName()));
    }
    Option<StoragePath> metafile =
        HoodiePartitionMetadata.getPartitionMetafilePath(storage, folder);
    if (metafile.isPresent()
        && new HoodiePartitionMetadata(storage, folder)
            .readPartitionCreatedCommitTime()
            .equals(Option.of(write))) {
      storage.deleteFile(metafile.get());
    }
  }

  /** Explains the two failures that occur when Hudi treats text before a colon as a URI scheme. */
  public static Optional<GivewayException> explain(Exception failure) {
    return Optional.of(ExceptionUtils.getRootCauseMessage(failure))
        .filter(
            cause ->
                cause.matches(
                    "(?s)URISyntaxException: .*scheme.*|.*Partition path \"\" does not belong.*"))
        .map(
            cause ->
                new GivewayException(
                    "Hudi cannot write to a partition whose value has a colon (%s). %s, or create the table with hoodie.datasource.write.partitionpath.urlencode=true."
                        .formatted(cause, ADVICE)));
  }
}
