package io.giveway.spark.internal.rolling;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.spark.files.FileState;
import io.giveway.spark.files.RecoverableStream;
import io.giveway.spark.files.RecoverableWriter;
import io.giveway.table.internal.util.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.collections4.iterators.PeekingIterator;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Writes the lines of one Spark task. Only a task's first attempt appends to the open files of its
 * slot. A retry starts new files, since the first attempt may still be alive.
 */
record TaskWriter(
    RollingState before,
    String prefix,
    FileFormat format,
    long fileSize,
    Broadcast<SerializableConfiguration> hadoop)
    implements Serializable {

  /** The result of a task. {@code partitions} are the partitions that it wrote to. */
  record Report(boolean retried, List<String> partitions, RollingState files) {}

  /**
   * Writes (partition, line) rows that are sorted by partition. Returns the report as JSON, since
   * Kryo cannot serialize records.
   */
  String write(Iterator<InternalRow> rows) throws IOException {
    TaskContext task = TaskContext.get();
    boolean first = task.attemptNumber() == 0 && task.stageAttemptNumber() == 0;
    int slot = task.partitionId();
    Map<String, RollingState.Open> waiting = new HashMap<>();
    before.open().stream()
        .filter(file -> file.slot() == slot)
        .forEach(file -> waiting.put(file.partition(), file));
    List<FileState> rolled = new ArrayList<>();
    if (!first) { // guard: second-attempt
      waiting.values().forEach(file -> rolled.add(file.file()));
      waiting.clear();
    }
    List<String> written = new ArrayList<>();
    RecoverableWriter writer =
        RecoverableWriter.of(new Path(before.folder()), hadoop.value().value());
    PeekingIterator<InternalRow> lines = PeekingIterator.peekingIterator(rows);
    while (lines.hasNext()) {
      String partition = lines.element().getString(0);
      Optional<RollingState.Open> old = Optional.ofNullable(waiting.remove(partition));
      FileState file =
          append(
              old.isPresent() ? writer.recover(old.get().file()) : writer.open(newPath(partition)),
              lines);
      long now = System.currentTimeMillis();
      if (file.length() >= fileSize) {
        rolled.add(file);
      } else {
        waiting.put(
            partition,
            new RollingState.Open(
                slot, partition, old.map(RollingState.Open::opened).orElse(now), now, file));
      }
      written.add(partition);
    }
    RollingState files = new RollingState(before.folder(), List.copyOf(waiting.values()), rolled);
    return Json.versioned(new Report(!first, written, files)).toString();
  }

  /** Writes until the partition changes or the file is full. Each append is a gzip member. */
  private FileState append(RecoverableStream file, PeekingIterator<InternalRow> lines)
      throws IOException {
    try (file) {
      UTF8String partition = lines.element().getUTF8String(0).copy();
      boolean isNew = file.position() == 0;
      OutputStream kept = CloseShieldOutputStream.wrap(file);
      try (OutputStream out = format.gzip() ? new GZIPOutputStream(kept, 1 << 16) : kept) {
        if (isNew && !format.header().isEmpty()) {
          out.write((format.header() + "\n").getBytes(UTF_8));
        }
        do {
          lines.next().getUTF8String(1).writeTo(out);
          out.write('\n');
        } while (file.position() < fileSize
            && lines.hasNext()
            && lines.element().getUTF8String(0).equals(partition));
      }
      return file.persist();
    }
  }

  private Path newPath(String partition) {
    String name =
        prefix + RollingFiles.token() + "." + format.extension() + (format.gzip() ? ".gz" : "");
    return new Path(before.folder() + "/" + (partition.isEmpty() ? "" : partition + "/") + name);
  }
}
