package io.giveway.table.internal.shim;

import com.amazonaws.AmazonServiceException;
import com.amazonaws.services.s3.AmazonS3;
import com.amazonaws.services.s3.model.ListPartsRequest;
import com.amazonaws.services.s3.model.PartListing;
import com.amazonaws.services.s3.model.PutObjectRequest;
import com.amazonaws.services.s3.model.S3Object;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.Invoker;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import org.apache.hadoop.util.functional.CallableRaisingIOE;

/** {@link S3Objects} through version 1 of the AWS SDK. */
final class S3aObjects implements S3Objects {
  private final S3AFileSystem s3;

  S3aObjects(FileSystem fs) {
    this.s3 = (S3AFileSystem) fs;
  }

  @Override
  public Optional<Version> get(Path object) throws IOException {
    return request(
        object,
        Set.of(404),
        () -> {
          try (S3Object found =
              client()
                  .getObject(s3.getRequestFactory().newGetObjectRequest(s3.pathToKey(object)))) {
            return new Version(
                found.getObjectContent().readAllBytes(), found.getObjectMetadata().getETag());
          }
        });
  }

  @Override
  public Optional<String> putIf(Path object, Optional<String> etag, byte[] content)
      throws IOException {
    String condition = etag.isPresent() ? "If-Match" : "If-None-Match";
    return request(
        object,
        Set.of(404, 409, 412),
        () -> {
          PutObjectRequest put =
              s3.getWriteOperationHelper()
                  .createPutObjectRequest(
                      s3.pathToKey(object),
                      new ByteArrayInputStream(content),
                      content.length,
                      null);
          // This version of the SDK hands out an ETag without its quotes.
          put.putCustomRequestHeader(condition, etag.map(tag -> '"' + tag + '"').orElse("*"));
          return client().putObject(put).getETag();
        });
  }

  @Override
  public Optional<List<String>> parts(Path object, String upload) throws IOException {
    return request(
        object,
        Set.of(403, 404),
        () -> {
          ListPartsRequest request =
              new ListPartsRequest(s3.getBucket(), s3.pathToKey(object), upload);
          List<String> etags = new ArrayList<>();
          PartListing page;
          do {
            page = client().listParts(request);
            page.getParts().forEach(part -> etags.add(part.getETag()));
            request.setPartNumberMarker(page.getNextPartNumberMarker());
          } while (page.isTruncated());
          return etags;
        });
  }

  @Override
  public void delete(Path object) throws IOException {
    request(
        object,
        Set.of(404),
        () -> {
          client()
              .deleteObject(s3.getRequestFactory().newDeleteObjectRequest(s3.pathToKey(object)));
          return true;
        });
  }

  /** Makes a request, and returns empty if the store answers with one of the status codes. */
  private <T> Optional<T> request(Path object, Set<Integer> refusals, CallableRaisingIOE<T> call)
      throws IOException {
    try (AuditSpan unused = s3.createSpan("giveway", object.toString(), null)) {
      return Invoker.once(
          "A request of Giveway",
          object.toString(),
          () -> {
            try {
              return Optional.of(call.apply());
            } catch (AmazonServiceException e) {
              if (refusals.contains(e.getStatusCode())) {
                return Optional.empty();
              }
              throw e;
            }
          });
    }
  }

  /** Gets the client by reflection, because the public method logs a warning at each call. */
  private AmazonS3 client() {
    try {
      return (AmazonS3) MethodUtils.invokeMethod(s3, true, "getAmazonS3Client");
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot get S3A's client. Use hadoop-aws 3.3", e);
    }
  }
}
