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

/** Finds out whether a store that speaks S3 honours the conditions that the default lock needs. */
final class ConditionalWrites {
  private ConditionalWrites() {}

  /** Tries them on an object in the table's folder, until it has passed once for the bucket. */
  static boolean areHonoured(Path table, Configuration hadoop) {
    try {
      FileSystem fs = table.getFileSystem(hadoop);
      String proven = "conditional writes work in " + fs.getUri();
      // Not under .hoodie: Hudi would take an object left there for a table.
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

  /** It goes by what the object holds, since a write that is refused may have had a first try. */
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
