package io.giveway.spark.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.table.internal.util.Json;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of an unpublished file, from which the file can be resumed or committed. It holds no
 * data and no secrets. Every later release of Giveway can read it.
 */
public final class FileState implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The checksum of the file's bytes from an offset to the state's length. */
  record Checksum(long from, long crc) {}

  /** The last bytes of a file on S3, too few for a part, which are stored as a separate object. */
  record Tail(String name, long length, long crc32c) {}

  /** A multipart upload, with the ETags of its parts from number 1 on. */
  record Upload(
      String id,
      List<String> parts,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Tail tail) {
    Optional<Tail> findTail() {
      return Optional.ofNullable(tail);
    }
  }

  private record Stored(
      URI path,
      URI hidden,
      long length,
      long checkFrom,
      long crc32c,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Upload upload) {}

  private static final String DESCRIPTION = "The state of an unpublished file";

  private final String text;
  private transient @Nullable Stored parsed;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  private FileState(JsonNode json) {
    this.text = Json.checked(json, DESCRIPTION).toString();
  }

  /** Deserializes a state that {@link #toBytes} wrote. */
  public static FileState fromBytes(byte[] bytes) {
    return new FileState(Json.parse(bytes));
  }

  /** Serializes the state in a versioned format, for storing with a checkpoint. */
  public byte[] toBytes() {
    return text.getBytes(UTF_8);
  }

  /** Returns the path at which the file is published. */
  public Path path() {
    return new Path(stored().path());
  }

  /** Returns how many bytes of the file the state covers. */
  public long length() {
    return stored().length();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileState state && text.equals(state.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return "%s at %d bytes".formatted(path(), length());
  }

  static FileState empty(Path path, Path hidden) {
    return new FileState(Json.versioned(new Stored(path.toUri(), hidden.toUri(), 0, 0, 0, null)));
  }

  /** Returns the hidden file that holds the data; on S3, the folder of the tail objects. */
  Path hidden() {
    return new Path(stored().hidden());
  }

  Checksum check() {
    return new Checksum(stored().checkFrom(), stored().crc32c());
  }

  Upload upload() {
    return Objects.requireNonNullElse(stored().upload(), new Upload("", List.of(), null));
  }

  FileState at(long length, Checksum check) {
    return new FileState(
        json().put("length", length).put("checkFrom", check.from()).put("crc32c", check.crc()));
  }

  FileState with(Upload upload) {
    return new FileState(json().set("upload", Json.parse(Json.format(upload))));
  }

  @JsonValue
  private ObjectNode json() {
    return (ObjectNode) Json.parse(text);
  }

  private Stored stored() {
    if (parsed == null) {
      parsed = Json.checked(json(), Stored.class, DESCRIPTION);
    }
    return parsed;
  }
}
