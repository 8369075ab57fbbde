package io.giveway.testing;

import java.util.Map;
import java.util.Set;

/**
 * A request to S3, whichever SDK makes it.
 *
 * @param headers a listener may remove some before the request is signed
 * @param etags the parts that complete an upload, by number
 */
public record S3Call(
    String request,
    String path,
    Set<String> headers,
    String upload,
    int part,
    long size,
    Map<Integer, String> etags) {
  /** Takes the name in S3's API, such as {@code PutObject}. */
  public boolean is(String operation) {
    return request.equals(operation + "Request");
  }
}
