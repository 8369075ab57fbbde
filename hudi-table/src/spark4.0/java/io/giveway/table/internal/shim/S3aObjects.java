package io.giveway.table.internal.shim;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.Invoker;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.impl.PutObjectOptions;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.Part;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** {@link S3Objects} through version 2 of the AWS SDK. */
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
          ResponseBytes<GetObjectResponse> found =
              client()
                  .getObjectAsBytes(
                      s3.getRequestFactory()
                          .newGetObjectRequestBuilder(s3.pathToKey(object))
                          .build());
          return new Version(found.asByteArray(), found.response().eTag());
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
              s3.getRequestFactory()
                  .newPutObjectRequestBuilder(
                      s3.pathToKey(object), PutObjectOptions.keepingDirs(), content.length, false)
                  .overrideConfiguration(request -> request.putHeader(condition, etag.orElse("*")))
                  .build();
          return client().putObject(put, RequestBody.fromBytes(content)).eTag();
        });
  }

  @Override
  public Optional<List<String>> parts(Path object, String upload) throws IOException {
    return request(
        object,
        Set.of(403, 404),
        () ->
            client()
                .listPartsPaginator(
                    request ->
                        request.bucket(s3.getBucket()).key(s3.pathToKey(object)).uploadId(upload))
                .parts()
                .stream()
                .map(Part::eTag)
                .toList());
  }

  @Override
  public void delete(Path object) throws IOException {
    request(
        object,
        Set.of(404),
        () -> {
          client()
              .deleteObject(
                  s3.getRequestFactory()
                      .newDeleteObjectRequestBuilder(s3.pathToKey(object))
                      .build());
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
            } catch (AwsServiceException e) {
              if (refusals.contains(e.statusCode())) {
                return Optional.empty();
              }
              throw e;
            }
          });
    }
  }

  private S3Client client() {
    return s3.getS3AInternals().getAmazonS3Client("conditional writes");
  }
}
