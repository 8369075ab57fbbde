package io.giveway.spark.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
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
  record Tail(String name, long length, long crc) {}

  /** A multipart upload, with the ETags of its parts from number 1 on. */
  record Upload(String id, List<String> parts, Optional<Tail> tail) {}

  private final String text;
  private transient @Nullable JsonNode parsed;

  private FileState(JsonNode json) {
    this.text = json.toString();
  }

  /** Reads what {@link #toBytes} wrote. */
  public static FileState fromBytes(byte[] bytes) {
    return new FileState(Json.checked(Json.parse(bytes), "The state of an unpublished file"));
  }

  /** The versioned form in which to store the state. */
  public byte[] toBytes() {
    return text.getBytes(UTF_8);
  }

  /** Where the file is published. */
  public Path path() {
    return new Path(URI.create(json().path("path").asText()));
  }

  /** How many bytes the state covers. */
  public long length() {
    return json().path("length").asLong();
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
    return new FileState(
            Json.versioned()
                .put("path", path.toUri().toString())
                .put("hidden", hidden.toUri().toString()))
        .at(0, new Check(0, 0));
  }

  /** The hidden file; on S3, the folder of the tails. */
  Path hidden() {
    return new Path(URI.create(json().path("hidden").asText()));
  }

  Check check() {
    return new Check(json().path("checkFrom").asLong(), json().path("crc32c").asLong());
  }

  Upload upload() {
    JsonNode upload = json().path("upload");
    List<String> parts = new ArrayList<>();
    upload.path("parts").forEach(part -> parts.add(part.asText()));
    JsonNode tail = upload.path("tail");
    return new Upload(
        upload.path("id").asText(),
        parts,
        Json.text(tail, "name")
            .map(
                name ->
                    new Tail(name, tail.path("length").asLong(), tail.path("crc32c").asLong())));
  }

  FileState at(long length, Check check) {
    return new FileState(
        json()
            .<ObjectNode>deepCopy()
            .put("length", length)
            .put("checkFrom", check.from())
            .put("crc32c", check.crc()));
  }

  FileState with(Upload upload) {
    ObjectNode json = json().deepCopy();
    ObjectNode node = json.putObject("upload").put("id", upload.id());
    upload.parts().forEach(node.putArray("parts")::add);
    upload
        .tail()
        .ifPresent(
            tail ->
                node.putObject("tail")
                    .put("name", tail.name())
                    .put("length", tail.length())
                    .put("crc32c", tail.crc()));
    return new FileState(json);
  }

  private JsonNode json() {
    if (parsed == null) {
      parsed = Json.parse(text);
    }
    return parsed;
  }
}
