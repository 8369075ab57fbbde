package io.giveway.testing;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.s3a.DefaultS3ClientFactory;
import software.amazon.awssdk.awscore.AwsRequest;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** S3A's own client in version 2 of the SDK, with the listeners of {@link TestS3}. */
public final class S3Clients extends DefaultS3ClientFactory {
  /** What the SDK throws when the network fails. */
  public static RuntimeException timeout() {
    return SdkClientException.create("injected", new SocketTimeoutException());
  }

  /** What the SDK throws for an error response from the store. */
  public static RuntimeException refusal(int status, String code) {
    return S3Exception.builder()
        .statusCode(status)
        .message(code)
        .awsErrorDetails(AwsErrorDetails.builder().errorCode(code).build())
        .build();
  }

  @Override
  public S3Client createS3Client(URI uri, S3ClientCreationParameters parameters)
      throws IOException {
    ExecutionInterceptor listeners =
        new ExecutionInterceptor() {
          @Override
          public SdkRequest modifyRequest(
              Context.ModifyRequest context, ExecutionAttributes unused) {
            AwsRequest request = (AwsRequest) context.request();
            AwsRequestOverrideConfiguration.Builder own =
                request
                    .overrideConfiguration()
                    .map(AwsRequestOverrideConfiguration::toBuilder)
                    .orElseGet(AwsRequestOverrideConfiguration::builder);
            Map<String, List<String>> headers = new HashMap<>(own.headers());
            TestS3.beforeRequest(call(request, headers.keySet()));
            return request.toBuilder().overrideConfiguration(own.headers(headers).build()).build();
          }

          @Override
          public void afterExecution(Context.AfterExecution context, ExecutionAttributes unused) {
            TestS3.afterReply(
                call(context.request(), context.httpRequest().headers().keySet()),
                () -> context.httpResponse().firstMatchingHeader("ETag").orElseThrow());
          }
        };
    List<ExecutionInterceptor> all = new ArrayList<>(parameters.getExecutionInterceptors());
    all.add(listeners);
    return super.createS3Client(uri, parameters.withExecutionInterceptors(all));
  }

  private static S3Call call(SdkRequest request, Set<String> headers) {
    return new S3Call(
        request.getClass().getSimpleName(),
        request.getValueForField("Key", String.class).orElse(""),
        headers,
        request.getValueForField("UploadId", String.class).orElse(""),
        request.getValueForField("PartNumber", Integer.class).orElse(0),
        request.getValueForField("ContentLength", Long.class).orElse(0L),
        request instanceof CompleteMultipartUploadRequest complete
            ? complete.multipartUpload().parts().stream()
                .collect(Collectors.toMap(CompletedPart::partNumber, CompletedPart::eTag))
            : Map.of());
  }
}
