package io.giveway.spark.internal.shim;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.s3a.AWSBadRequestException;
import org.apache.hadoop.fs.s3a.S3ADataBlocks;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.WriteOperationHelper;
import org.apache.hadoop.fs.s3a.impl.PutObjectOptions;
import org.apache.hadoop.fs.s3a.impl.UploadContentProviders;
import org.apache.hadoop.util.functional.RemoteIterators;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/** S3A's multipart uploads in Hadoop 3.4. An ended upload gives a FileNotFoundException. */
public record S3Uploads(S3AFileSystem s3) {
  /** Returns the upload's id. */
  public String begin(String key) throws IOException {
    return s3.getWriteOperationHelper()
        .initiateMultiPartUpload(key, PutObjectOptions.keepingDirs());
  }

  /** Uploads a part and returns its ETag. {@code content} must be marked at its start. */
  public String putPart(String key, String upload, int number, InputStream content, long length)
      throws IOException {
    WriteOperationHelper requests = s3.getWriteOperationHelper();
    return requests
        .uploadPart(
            requests.newUploadPartRequestBuilder(key, upload, number, length).build(),
            RequestBody.fromContentProvider(
                new Rewinding(content, length), length, "application/octet-stream"),
            null)
        .eTag();
  }

  /** Completes an upload, given the ETags by part number. Returns false if S3 has other parts. */
  public boolean complete(String key, String upload, SortedMap<Integer, String> etags, long length)
      throws IOException {
    List<CompletedPart> parts = new ArrayList<>();
    etags.forEach(
        (number, etag) -> parts.add(CompletedPart.builder().partNumber(number).eTag(etag).build()));
    try {
      s3.getWriteOperationHelper()
          .completeMPUwithRetries(
              key, upload, parts, length, new AtomicInteger(), PutObjectOptions.keepingDirs());
      return true;
    } catch (AWSBadRequestException e) {
      if ("InvalidPart".equals(e.awsErrorDetails().errorCode())) {
        return false;
      }
      throw e;
    }
  }

  /** Writes a whole object. */
  public void put(String key, InputStream content, long length) throws IOException {
    WriteOperationHelper requests = s3.getWriteOperationHelper();
    requests.putObject(
        requests.createPutObjectRequest(key, length, PutObjectOptions.keepingDirs()),
        PutObjectOptions.keepingDirs(),
        new S3ADataBlocks.BlockUploadData(new Rewinding(content, length)),
        null);
  }

  /** Returns the key of each pending upload under a prefix, by upload id. */
  public Map<String, String> pending(String prefix) throws IOException {
    return RemoteIterators.toList(s3.listUploads(prefix)).stream()
        .collect(Collectors.toMap(MultipartUpload::uploadId, MultipartUpload::key));
  }

  /** Rewinds the content for each attempt, since the SDK asks for a new stream each time. */
  private static final class Rewinding
      extends UploadContentProviders.BaseContentProvider<InputStream> {
    private final InputStream content;

    Rewinding(InputStream content, long length) {
      super(Math.toIntExact(length));
      this.content = content;
    }

    @Override
    protected InputStream createNewStream() {
      Uncheck.run(content::reset);
      return new BufferedInputStream(content);
    }
  }
}
