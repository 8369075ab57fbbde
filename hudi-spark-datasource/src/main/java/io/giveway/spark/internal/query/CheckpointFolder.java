package io.giveway.spark.internal.query;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.spark.internal.shim.QueryRun;
import io.giveway.table.internal.util.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.exception.HoodieIOException;

/** A Giveway folder in a query's checkpoint. Each file is written once, atomically. */
public record CheckpointFolder(FileSystem fs, Path path) {
  public static CheckpointFolder of(QueryRun query, String name) {
    return new CheckpointFolder(query.checkpointFs(), new Path(query.checkpoint(), name));
  }

  public CheckpointFolder child(String name) {
    return new CheckpointFolder(fs, new Path(path, name));
  }

  public List<String> names() {
    return io(
        () -> {
          try {
            return Stream.of(fs.listStatus(path))
                .map(entry -> entry.getPath().getName())
                .sorted()
                .toList();
          } catch (FileNotFoundException absent) {
            return List.of();
          }
        });
  }

  public JsonNode read(String name) {
    Path file = new Path(path, name);
    return io(
        () -> {
          try (InputStream in = fs.open(file)) {
            return Json.checked(Json.parse(in.readAllBytes()), file.toString());
          }
        });
  }

  public void write(String name, JsonNode content) {
    Path hidden = new Path(path, "." + name + ".tmp");
    io(
        () -> {
          try (OutputStream out = fs.create(hidden, true)) {
            out.write(Json.bytes(content));
          }
          if (!fs.rename(hidden, new Path(path, name))) {
            throw new IOException("Cannot rename " + hidden);
          }
          return name;
        });
  }

  public void touch(String name) {
    io(() -> fs.createNewFile(new Path(path, name)));
  }

  public void delete(String name) {
    io(() -> fs.delete(new Path(path, name), true));
  }

  private <T> T io(IOSupplier<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot use the checkpoint in " + path, e);
    }
  }
}
