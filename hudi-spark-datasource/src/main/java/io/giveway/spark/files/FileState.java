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
 * An unpublished file at one moment. It holds no data and no secret. Every later release reads it.
 */
public final class FileState implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The checksum of the file's bytes from an offset to the state's length. */
  record Check(long from, long crc) {}

  /** The end of a file on S3 that is too short for a part, as an object of its own. */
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

  private static final String WHAT = "The state of an unpublished file";

  private final String text;
  private transient @Nullable Stored parsed;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  private FileState(JsonNode json) {
    this.text = Json.checked(json, WHAT).toString();
  }

  /** Reads what {@link #toBytes} wrote. */
  public static FileState fromBytes(byte[] bytes) {
    return new FileState(Json.parse(bytes));
  }

  /** The versioned form in which to store the state. */
  public byte[] toBytes() {
    return text.getBytes(UTF_8);
  }

  /** Where the file is published. */
  public Path path() {
    return new Path(stored().path());
  }

  /** How many bytes the state covers. */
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

  /** The hidden file; on S3, the folder of the tails. */
  Path hidden() {
    return new Path(stored().hidden());
  }

  Check check() {
    return new Check(stored().checkFrom(), stored().crc32c());
  }

  Upload upload() {
    return Objects.requireNonNullElse(stored().upload(), new Upload("", List.of(), null));
  }

  FileState at(long length, Check check) {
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
      parsed = Json.checked(json(), Stored.class, WHAT);
    }
    return parsed;
  }
}
