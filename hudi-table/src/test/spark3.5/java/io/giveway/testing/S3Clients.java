package io.giveway.testing;

import com.amazonaws.Request;
import com.amazonaws.Response;
import com.amazonaws.SdkClientException;
import com.amazonaws.handlers.HandlerBeforeAttemptContext;
import com.amazonaws.handlers.HandlerContextKey;
import com.amazonaws.handlers.RequestHandler2;
import com.amazonaws.services.s3.AmazonS3;
import com.amazonaws.services.s3.model.AmazonS3Exception;
import com.amazonaws.services.s3.model.CompleteMultipartUploadRequest;
import com.amazonaws.services.s3.model.PartETag;
import com.amazonaws.services.s3.model.UploadPartRequest;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.s3a.DefaultS3ClientFactory;

/** S3A's own client in version 1 of the SDK, with the listeners of {@link TestS3}. */
public final class S3Clients extends DefaultS3ClientFactory {
  private static final HandlerContextKey<List<String>> REMOVED = new HandlerContextKey<>("removed");

  /** What the SDK throws when the network fails. */
  public static RuntimeException timeout() {
    return new SdkClientException("injected", new SocketTimeoutException());
  }

  /** What the SDK throws for an error response from the store. */
  public static RuntimeException refusal(int status, String code) {
    AmazonS3Exception refusal = new AmazonS3Exception(code);
    refusal.setStatusCode(status);
    refusal.setErrorCode(code);
    return refusal;
  }

  @Override
  public AmazonS3 createS3Client(URI uri, S3ClientCreationParameters parameters)
      throws IOException {
    RequestHandler2 listeners =
        new RequestHandler2() {
          @Override
          public void beforeRequest(Request<?> request) {
            Map<String, String> custom =
                Objects.requireNonNullElse(
                    request.getOriginalRequest().getCustomRequestHeaders(), Map.of());
            request.getHeaders().putAll(custom);
            TestS3.beforeRequest(call(request));
            request.addHandlerContext(
                REMOVED,
                custom.keySet().stream()
                    .filter(name -> !request.getHeaders().containsKey(name))
                    .toList());
          }

          /** By now the SDK has put a request's own headers back. */
          @Override
          public void beforeAttempt(HandlerBeforeAttemptContext attempt) {
            attempt
                .getRequest()
                .getHandlerContext(REMOVED)
                .forEach(attempt.getRequest().getHeaders()::remove);
          }

          @Override
          public void afterResponse(Request<?> request, Response<?> response) {
            TestS3.afterReply(
                call(request), () -> response.getHttpResponse().getHeaderValues("ETag").get(0));
          }
        };
    return super.createS3Client(uri, parameters.withRequestHandlers(List.of(listeners)));
  }

  private static S3Call call(Request<?> request) {
    Object original = request.getOriginalRequest();
    UploadPartRequest part =
        original instanceof UploadPartRequest found ? found : new UploadPartRequest();
    return new S3Call(
        original.getClass().getSimpleName(),
        String.valueOf(request.getResourcePath()),
        request.getHeaders().keySet(),
        request.getParameters().getOrDefault("uploadId", List.of("")).get(0),
        part.getPartNumber(),
        part.getPartSize(),
        original instanceof CompleteMultipartUploadRequest complete
            ? complete.getPartETags().stream()
                .collect(Collectors.toMap(PartETag::getPartNumber, PartETag::getETag))
            : Map.of());
  }
}
