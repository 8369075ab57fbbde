package io.giveway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.AmazonWebServiceRequest;
import com.amazonaws.Request;
import com.amazonaws.Response;
import com.amazonaws.handlers.RequestHandler2;
import com.amazonaws.services.s3.AmazonS3;
import com.amazonaws.services.s3.model.AmazonS3Exception;
import com.amazonaws.services.s3.model.CompleteMultipartUploadRequest;
import com.amazonaws.services.s3.model.MultipartUpload;
import com.amazonaws.services.s3.model.PartETag;
import com.amazonaws.services.s3.model.UploadPartRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.s3a.DefaultS3ClientFactory;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.junit.jupiter.api.Assumptions;

/** A real S3 server on loopback, which all tests of a JVM share. */
public final class TestS3 {
  private static final int NOT_INSTALLED = 3;
  private static final Map<String, String> TAGS = new ConcurrentHashMap<>();
  private static Map<String, String> options;
  private static volatile Consumer<AmazonWebServiceRequest> before = request -> {};
  private static volatile Consumer<AmazonWebServiceRequest> after = request -> {};

  /** S3A's own client, with listeners that can fail a request or lose its reply. */
  public static final class Clients extends DefaultS3ClientFactory {
    @Override
    public AmazonS3 createS3Client(URI uri, S3ClientCreationParameters parameters)
        throws IOException {
      RequestHandler2 listeners =
          new RequestHandler2() {
            @Override
            public void beforeRequest(Request<?> request) {
              before.accept(request.getOriginalRequest());
              if (request.getOriginalRequest() instanceof CompleteMultipartUploadRequest complete) {
                checkTags(complete);
              }
            }

            @Override
            public void afterResponse(Request<?> request, Response<?> response) {
              if (request.getOriginalRequest() instanceof UploadPartRequest part) {
                TAGS.put(
                    part.getUploadId() + "#" + part.getPartNumber(),
                    response.getHttpResponse().getHeaderValues("ETag").get(0));
              }
              after.accept(request.getOriginalRequest());
            }
          };
      return super.createS3Client(uri, parameters.withRequestHandlers(List.of(listeners)));
    }
  }

  private TestS3() {}

  public static void listen(
      Consumer<AmazonWebServiceRequest> beforeRequest,
      Consumer<AmazonWebServiceRequest> afterReply) {
    before = beforeRequest;
    after = afterReply;
  }

  public static synchronized Map<String, String> options() {
    if (options == null) {
      options =
          Map.of(
              "fs.s3a.endpoint",
              start(),
              "fs.s3a.endpoint.region",
              "us-east-1",
              "fs.s3a.path.style.access",
              "true",
              "fs.s3a.access.key",
              "giveway",
              "fs.s3a.secret.key",
              "giveway-secret",
              "fs.s3a.aws.credentials.provider",
              "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
              "fs.s3a.retry.limit",
              "1");
    }
    return options;
  }

  public static Configuration hadoop() {
    Configuration hadoop = new Configuration();
    options().forEach(hadoop::set);
    hadoop.set("fs.s3a.s3.client.factory.impl", Clients.class.getName());
    return hadoop;
  }

  public static S3AFileSystem fs() throws IOException {
    return (S3AFileSystem) FileSystem.get(URI.create("s3a://giveway/"), hadoop());
  }

  public static String newFolder() throws IOException {
    return fs().getUri() + "/" + UUID.randomUUID();
  }

  public static List<MultipartUpload> uploads(String folder) throws IOException {
    return fs().listMultipartUploads(fs().pathToKey(new org.apache.hadoop.fs.Path(folder)));
  }

  /** S3 refuses a part whose ETag is not that of its latest upload. SeaweedFS does not. */
  private static void checkTags(CompleteMultipartUploadRequest complete) {
    for (PartETag part : complete.getPartETags()) {
      if (!TAGS.getOrDefault(complete.getUploadId() + "#" + part.getPartNumber(), part.getETag())
          .contains(part.getETag())) {
        AmazonS3Exception refusal =
            new AmazonS3Exception("One or more of the specified parts could not be found");
        refusal.setStatusCode(400);
        refusal.setErrorCode("InvalidPart");
        throw refusal;
      }
    }
  }

  private static String start() {
    Path data = Path.of("target", "s3-" + UUID.randomUUID()).toAbsolutePath();
    data.toFile().mkdirs();
    List<String> command =
        new ArrayList<>(List.of(Jvm.ROOT.resolve("scripts/s3-server").toString(), data.toString()));
    Jvm.freePorts(8).forEach(port -> command.add(port.toString()));
    Jvm server = new Jvm(data, Map.of(), command);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  server.kill();
                  FileUtils.deleteQuietly(data.toFile());
                }));
    if (!server.awaitOutput("ready at")) {
      assertThat(System.getenv("CI") == null && server.exitCode() == NOT_INSTALLED)
          .as(server::toString)
          .isTrue();
      System.err.println("\n!!! THE S3 TESTS ARE SKIPPED !!!\n" + server.err());
      Assumptions.abort("no S3 server");
    }
    return "http://127.0.0.1:" + command.get(2);
  }
}
