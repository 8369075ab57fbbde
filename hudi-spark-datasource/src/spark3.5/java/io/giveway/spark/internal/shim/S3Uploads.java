package io.giveway.spark.internal.shim;

import com.amazonaws.services.s3.model.MultipartUpload;
import com.amazonaws.services.s3.model.PartETag;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.s3a.AWSBadRequestException;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.WriteOperationHelper;
import org.apache.hadoop.util.functional.RemoteIterators;

/** S3A's multipart uploads in Hadoop 3.3. An ended upload gives a FileNotFoundException. */
public record S3Uploads(S3AFileSystem s3) {
  /** Returns the upload's id. */
  public String begin(String key) throws IOException {
    return s3.getWriteOperationHelper().initiateMultiPartUpload(key);
  }

  /** Uploads a part and returns its ETag. {@code content} must be marked at its start. */
  public String putPart(String key, String upload, int number, InputStream content, long length)
      throws IOException {
    WriteOperationHelper requests = s3.getWriteOperationHelper();
    return requests
        .uploadPart(
            requests.newUploadPartRequest(key, upload, number, (int) length, content, null, 0L))
        .getETag();
  }

  /** Completes an upload, given the ETags by part number. Returns false if S3 has other parts. */
  public boolean complete(String key, String upload, SortedMap<Integer, String> etags, long length)
      throws IOException {
    List<PartETag> parts = new ArrayList<>();
    etags.forEach((number, etag) -> parts.add(new PartETag(number, etag)));
    try {
      s3.getWriteOperationHelper()
          .completeMPUwithRetries(key, upload, parts, length, new AtomicInteger());
      return true;
    } catch (AWSBadRequestException e) {
      if ("InvalidPart".equals(e.getErrorCode())) {
        return false;
      }
      throw e;
    }
  }

  /** Writes a whole object. */
  public void put(String key, InputStream content, long length) throws IOException {
    WriteOperationHelper requests = s3.getWriteOperationHelper();
    requests.putObject(requests.createPutObjectRequest(key, content, length, null));
  }

  /** Returns the key of each pending upload under a prefix, by upload id. */
  public Map<String, String> pending(String prefix) throws IOException {
    return RemoteIterators.toList(s3.listUploads(prefix)).stream()
        .collect(Collectors.toMap(MultipartUpload::getUploadId, MultipartUpload::getKey));
  }
}
