package io.giveway.table.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;

/** A folder of Giveway's small files. */
public record Folder(HoodieStorage storage, StoragePath path) {
  /** Returns a file name that is derived from a hash of the text. */
  public static String nameFor(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  public List<String> names() {
    return entries().stream().map(entry -> entry.getPath().getName()).sorted().toList();
  }

  public List<StoragePathInfo> entries() {
    try {
      return storage.listDirectEntries(path);
    } catch (FileNotFoundException absent) {
      return List.of();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot list " + path, e);
    }
  }

  /** Returns when the file was last written, or empty if it does not exist. */
  public Optional<Instant> modified(String name) {
    try {
      return Optional.of(
          Instant.ofEpochMilli(storage.getPathInfo(file(name)).getModificationTime()));
    } catch (FileNotFoundException absent) {
      return Optional.empty();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot look for " + file(name), e);
    }
  }

  /** Reads a file that correctness does not depend on. An unreadable file has no fields. */
  public JsonNode read(String name) {
    try (InputStream in = storage.open(file(name))) {
      return Json.parse(in.readNBytes(1 << 20));
    } catch (IOException unreadable) {
      return Json.parse(new byte[0]);
    }
  }

  /** Reads a file, and throws if that fails. */
  public JsonNode require(String name) {
    try (InputStream in = storage.open(file(name))) {
      return Json.parse(in.readAllBytes());
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read " + file(name), e);
    }
  }

  public void write(String name, JsonNode content) {
    try (OutputStream out = storage.create(file(name), true)) {
      out.write(Json.bytes(content));
    } catch (IOException e) {
      throw new HoodieIOException("Cannot write " + file(name), e);
    }
  }

  public void delete(String name) {
    try {
      if (!storage.deleteFile(file(name)) && storage.exists(file(name))) {
        throw new IOException("the file is still there");
      }
    } catch (IOException e) {
      throw new HoodieIOException("Cannot delete " + file(name), e);
    }
  }

  public void deleteTree(String name) {
    try {
      storage.deleteDirectory(file(name));
    } catch (IOException e) {
      throw new HoodieIOException("Cannot delete " + file(name), e);
    }
  }

  public Folder child(String name) {
    return new Folder(storage, file(name));
  }

  public StoragePath file(String name) {
    return new StoragePath(path, name);
  }
}
