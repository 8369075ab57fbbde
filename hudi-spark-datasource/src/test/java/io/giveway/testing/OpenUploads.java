package io.giveway.testing;

import io.giveway.spark.internal.shim.S3Uploads;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/** The multipart uploads on the tests' S3 server that have not ended. */
public final class OpenUploads {
  private OpenUploads() {}

  /** The key of each, by its id. */
  public static Map<String, String> in(String folder) throws IOException {
    return new S3Uploads(TestS3.fs()).pending(TestS3.fs().pathToKey(new Path(folder)));
  }
}
