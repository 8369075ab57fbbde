package io.giveway.clustering.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.GivewayException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Giveway's stored formats are JSON objects with a version. Readers skip unknown fields. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  /** A new object of format version 1. */
  public static ObjectNode versioned() {
    return MAPPER.createObjectNode().put("version", 1);
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** For state that nothing can stand in for: refuses what is damaged, or of a later release. */
  public static JsonNode checked(JsonNode json, String what) {
    int version = json.path("version").asInt();
    if (version != 1) {
      throw new GivewayException(
          version > 1
              ? "%s has format version %d, which a later release of Giveway wrote. Use that release."
                  .formatted(what, version)
              : "%s is damaged. Restore it from a backup.".formatted(what));
    }
    return json;
  }

  public static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new TreeMap<>();
    object.fields().forEachRemaining(field -> texts.put(field.getKey(), field.getValue().asText()));
    return texts;
  }

  public static Map<String, Long> numbers(JsonNode object) {
    Map<String, Long> numbers = new TreeMap<>();
    object
        .fields()
        .forEachRemaining(field -> numbers.put(field.getKey(), field.getValue().asLong()));
    return numbers;
  }

  public static byte[] bytes(JsonNode json) {
    return (json + "\n").getBytes(UTF_8);
  }

  /** What is empty, torn or no JSON at all reads as an object without fields. */
  public static JsonNode parse(byte[] bytes) {
    try {
      return MAPPER.readTree(bytes);
    } catch (IOException torn) {
      return MissingNode.getInstance();
    }
  }

  public static JsonNode parse(String text) {
    return parse(text.getBytes(UTF_8));
  }

  public static Optional<String> text(JsonNode json, String field) {
    return Optional.ofNullable(json.path(field).textValue());
  }
}
