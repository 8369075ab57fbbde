package io.giveway.testing;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.s3a.S3AFileSystem;

/** A real S3 server on loopback, which all tests of a JVM share. */
public final class TestS3 {

  private static final Map<String, String> TAGS = new ConcurrentHashMap<>();
  private static Map<String, String> options;
  private static volatile Consumer<S3Call> before = call -> {};
  private static volatile Consumer<S3Call> after = call -> {};

  private TestS3() {}

  /** A listener can fail a request, change its conditions, or lose its reply. */
  public static void listen(Consumer<S3Call> beforeRequest, Consumer<S3Call> afterReply) {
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

  /** Returns {@link #options} as Spark settings, each with the prefix. */
  public static List<String> sparkOptions(String prefix) {
    return options().entrySet().stream().map(option -> prefix + "spark.hadoop." + option).toList();
  }

  public static Configuration hadoop() {
    Configuration hadoop = new Configuration();
    useIn(hadoop);
    return hadoop;
  }

  /** Adds the options and the listeners: Hadoop shares a bucket's file system with later tests. */
  public static void useIn(Configuration hadoop) {
    options().forEach(hadoop::set);
    hadoop.set("fs.s3a.s3.client.factory.impl", S3Clients.class.getName());
  }

  public static S3AFileSystem fs() throws IOException {
    return (S3AFileSystem) FileSystem.get(URI.create("s3a://giveway/"), hadoop());
  }

  public static String newFolder() throws IOException {
    return fs().getUri() + "/" + UUID.randomUUID();
  }

  static void beforeRequest(S3Call call) {
    before.accept(call);
    // S3's directory buckets refuse parts whose numbers have a gap.
    if (call.etags().keySet().stream().anyMatch(number -> number > call.etags().size())) {
      throw S3Clients.refusal(400, "InvalidPartOrder");
    }
    // S3 refuses a part whose ETag is not that of its latest upload. SeaweedFS does not.
    call.etags()
        .forEach(
            (number, etag) -> {
              if (!TAGS.getOrDefault(call.upload() + "#" + number, etag).contains(etag)) {
                throw S3Clients.refusal(400, "InvalidPart");
              }
            });
  }

  static void afterReply(S3Call call, Supplier<String> etag) {
    if (call.is("UploadPart")) {
      TAGS.put(call.upload() + "#" + call.part(), etag.get());
    }
    after.accept(call);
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
      server.assumeInstalled("S3");
      throw new AssertionError(server);
    }
    return "http://127.0.0.1:" + command.get(2);
  }
}
