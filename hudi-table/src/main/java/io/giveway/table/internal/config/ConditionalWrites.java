package io.giveway.table.internal.config;

import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.shim.S3Objects;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.exception.HoodieIOException;

/** Checks whether an S3-compatible store supports the default lock's conditional writes. */
final class ConditionalWrites {
  private ConditionalWrites() {}

  /** Tries conditional writes in the table's folder. A success is remembered for the bucket. */
  static boolean areHonoured(Path table, Configuration hadoop) {
    try {
      FileSystem fs = table.getFileSystem(hadoop);
      String proven = "conditional writes work in " + fs.getUri();
      // Not under .hoodie: Hudi would treat the folder as a table if the object were left there.
      if (!Registry.flags().contains(proven)
          && probe(S3Objects.of(fs), new Path(table, ".giveway-probe-" + UUID.randomUUID()))) {
        Registry.flags().add(proven);
      }
      return Registry.flags().contains(proven);
    } catch (IOException e) {
      throw new HoodieIOException(
          "Cannot try a conditional write under %s. Check the access to it; if the store has no such writes, name a lock in %s."
              .formatted(table, TableOptions.LOCK.key()),
          e);
    }
  }

  /** Judges by the object's content: a refused write may be the retry of one that succeeded. */
  private static boolean probe(S3Objects s3, Path object) throws IOException {
    try {
      Optional<String> none = Optional.empty();
      Optional<String> first = written(s3, object, none, 1);
      return first.isPresent()
          && written(s3, object, none, 2).isEmpty()
          && written(s3, object, first, 3).isPresent()
          && written(s3, object, first, 4).isEmpty();
    } finally {
      s3.delete(object);
    }
  }

  private static Optional<String> written(
      S3Objects s3, Path object, Optional<String> etag, int number) throws IOException {
    byte[] content = {(byte) number};
    s3.putIf(object, etag, content);
    return s3.get(object)
        .filter(found -> Arrays.equals(found.content(), content))
        .map(S3Objects.Version::etag);
  }
}
