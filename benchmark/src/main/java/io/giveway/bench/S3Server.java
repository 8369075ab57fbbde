package io.giveway.bench;

import io.giveway.clustering.GivewayException;
import java.util.Map;
import java.util.UUID;

/** How to reach the server of {@code scripts/s3-server}. */
final class S3Server {
  private S3Server() {}

  /** Returns Hadoop's options. With keys and a region given, the client looks nothing up. */
  static Map<String, String> options(String endpoint) {
    return Map.of(
        "fs.s3a.endpoint", endpoint,
        "fs.s3a.endpoint.region", "us-east-1",
        "fs.s3a.path.style.access", "true",
        "fs.s3a.access.key", "giveway",
        "fs.s3a.secret.key", "giveway-secret",
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
  }

  static String newFolder() {
    return "s3a://giveway/bench-" + UUID.randomUUID();
  }

  static void require(String endpoint) {
    if (endpoint.isEmpty()) {
      throw new GivewayException(
          "The workload recent-s3 and the probe s3 need --s3-endpoint. Start scripts/s3-server, and give the address that it prints.");
    }
  }
}
