package io.giveway.clustering.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Optional;

/** Giveway's stored formats are JSON objects with a version. Readers skip unknown fields. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  /** A new object of format version 1. */
  public static ObjectNode versioned() {
    return MAPPER.createObjectNode().put("version", 1);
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

  public static Optional<String> text(JsonNode json, String field) {
    return Optional.ofNullable(json.path(field).textValue());
  }
}
