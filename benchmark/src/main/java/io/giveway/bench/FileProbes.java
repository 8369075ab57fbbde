package io.giveway.bench;

import io.giveway.spark.files.RecoverableWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** Compares the recoverable writer with S3A's stream, and the file sink with Spark's sink. */
final class FileProbes {
  private static final int MEGABYTES = 256;

  private interface Upload {
    void write(org.apache.hadoop.fs.Path file, int megabytes) throws IOException;
  }

  private FileProbes() {}

  static String fileCount(Path folder)
      throws IOException, TimeoutException, StreamingQueryException {
    SparkSession spark = Trial.spark(Map.of());
    Path input = Files.createDirectories(folder.resolve("input"));
    for (int batch = 0; batch < 100; batch++) {
      Files.writeString(
          input.resolve(batch + ".txt"), ("line of batch " + batch + "\n").repeat(50));
    }
    List<Integer> counts = new ArrayList<>();
    for (String sink : List.of("giveway-files", "json")) {
      Path output = folder.resolve(sink);
      spark
          .readStream()
          .option("maxFilesPerTrigger", 1)
          .text("file:" + input)
          .writeStream()
          .format(sink)
          .option("checkpointLocation", "file:" + output + "-checkpoint")
          .trigger(Trigger.AvailableNow())
          .start("file:" + output)
          .awaitTermination();
      if (spark.read().json("file:" + output).count() != 100 * 50) {
        throw new IllegalStateException("The sink " + sink + " has wrong rows");
      }
      counts.add(FileUtils.listFiles(output.toFile(), new String[] {"json"}, false).size());
    }
    return Probe.compare(
        "Files after 100 small batches",
        "from giveway-files",
        counts.get(0),
        "from Spark's sink",
        counts.get(1));
  }

  static String s3(String endpoint) throws IOException, InterruptedException, ExecutionException {
    Configuration hadoop = new Configuration();
    S3Server.options(endpoint).forEach(hadoop::set);
    org.apache.hadoop.fs.Path folder = new org.apache.hadoop.fs.Path(S3Server.newFolder());
    FileSystem fs = folder.getFileSystem(hadoop);
    RecoverableWriter writer = RecoverableWriter.of(folder, hadoop);
    Upload plain = (file, megabytes) -> fill(fs.create(file), megabytes).close();
    Upload ours = (file, megabytes) -> fill(writer.open(file), megabytes).closeForCommit().commit();
    org.apache.hadoop.fs.Path file = new org.apache.hadoop.fs.Path(folder, "file");
    double[][] speeds = new double[2][5];
    for (int round = 0; round < 10; round++) {
      speeds[round % 2][round / 2] = speed(fs, file, round % 2 == 0 ? plain : ours, MEGABYTES);
    }
    Stream.of(speeds).forEach(Arrays::sort);
    return Probe.compare(
            "Writing to S3, MiB/s",
            "with S3A's stream",
            speeds[0][2],
            "with the recoverable writer",
            speeds[1][2])
        + Probe.compare(
            "Live heap of the recoverable writer, MB",
            "for 100 MiB",
            Probe.liveHeap(() -> speed(fs, file, ours, 100)),
            "for 1,000 MiB",
            Probe.liveHeap(() -> speed(fs, file, ours, 1000)));
  }

  private static double speed(
      FileSystem fs, org.apache.hadoop.fs.Path file, Upload upload, int megabytes)
      throws IOException {
    long began = System.nanoTime();
    upload.write(file, megabytes);
    double seconds = (System.nanoTime() - began) / 1e9;
    if (fs.getFileStatus(file).getLen() != (long) megabytes << 20) {
      throw new IllegalStateException(file + " has a wrong length");
    }
    fs.delete(file, false);
    return megabytes / seconds;
  }

  private static <T extends OutputStream> T fill(T out, int megabytes) throws IOException {
    byte[] block = new byte[1 << 20];
    new Random(1).nextBytes(block);
    for (int i = 0; i < megabytes; i++) {
      out.write(block);
    }
    return out;
  }
}
