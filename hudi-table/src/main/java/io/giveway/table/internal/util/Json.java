package io.giveway.table.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.giveway.clustering.GivewayException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Giveway's stored formats are JSON objects with a version, bound to records. Readers skip unknown
 * fields, and treat a missing string, list or map as empty.
 */
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .registerModule(
              new SimpleModule().addSerializer(Temporal.class, ToStringSerializer.instance));

  static {
    for (Class<?> type : List.of(String.class, List.class, Map.class)) {
      MAPPER.configOverride(type).setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
    }
  }

  private Json() {}

  /** Returns a new object of format version 1. */
  public static ObjectNode versioned() {
    return MAPPER.createObjectNode().put("version", 1);
  }

  /** Returns a new object of format version 1, with the fields of a record or a map. */
  public static ObjectNode versioned(Object fields) {
    return versioned().setAll(MAPPER.<ObjectNode>valueToTree(fields));
  }

  public static String format(@Nullable Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads data that safety does not depend on. Damaged JSON gives a record of empty fields. */
  public static <T> T read(JsonNode json, Class<T> type) {
    try {
      return MAPPER.convertValue(json.isMissingNode() || json.isNull() ? object() : json, type);
    } catch (IllegalArgumentException damaged) {
      return MAPPER.convertValue(object(), type);
    }
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** Checks irreplaceable state. Throws if it is damaged, or if a later release wrote it. */
  public static JsonNode checked(JsonNode json, String what) {
    int version = json.path("version").asInt();
    if (version > 1) {
      throw new GivewayException(
          "%s has format version %d, which a later release of Giveway wrote. Use that release."
              .formatted(what, version));
    } else if (version != 1) {
      throw damaged(what);
    }
    return json;
  }

  public static <T> T checked(JsonNode json, Class<T> type, String what) {
    try {
      return MAPPER.convertValue(checked(json, what), type);
    } catch (IllegalArgumentException e) {
      // A nested format may have refused its own version.
      throw Failures.find(e, GivewayException.class).orElse(damaged(what));
    }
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

  /** Parses JSON. Empty, incomplete or invalid input gives a node without fields. */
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

  private static GivewayException damaged(String what) {
    return new GivewayException(what + " is damaged. Restore it from a backup.");
  }
}
