package io.giveway.utilities.internal.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Parses JSON records within the given limits. */
public record JsonRecords(RecordLimits limits) {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  JsonParser parser(Reader text) throws IOException {
    return FACTORY.createParser(text);
  }

  /** Parses a message, which must hold exactly one record. */
  public SourceRecord read(Origin origin, String raw) {
    List<SourceRecord> all = readAll(origin, raw);
    return all.size() == 1
        ? all.get(0)
        : SourceRecord.unreadable(origin, raw, "it is not exactly one JSON record");
  }

  /** Parses the records of a line. If any is invalid, the whole line is one bad record. */
  List<SourceRecord> readAll(Origin origin, String line) {
    List<SourceRecord> all = new ArrayList<>(1);
    try (JsonParser parser = FACTORY.createParser(line)) {
      for (int start = 0; parser.nextToken() != null; ) {
        Object value = value(parser, 1);
        int end = (int) parser.currentLocation().getCharOffset();
        if (!(value instanceof Map)) {
          return List.of(record(origin, line, value));
        }
        all.add(record(origin, line.substring(start, end), value));
        start = end;
      }
      return all;
    } catch (IOException e) {
      return List.of(SourceRecord.unreadable(origin, line, reason(e)));
    }
  }

  /** Parses the record that starts at the parser's current token. */
  SourceRecord next(Origin origin, JsonParser parser) throws IOException {
    Object value = value(parser, 1);
    return record(origin, Json.format(value), value);
  }

  String reason(IOException failure) {
    return failure instanceof JsonProcessingException json
        ? "it is not valid JSON (%s)"
            .formatted(
                StringUtils.abbreviate(
                    StringUtils.substringBefore(json.getOriginalMessage(), "\n"), 120))
        : String.valueOf(failure.getMessage());
  }

  private static SourceRecord record(Origin origin, String raw, @Nullable Object value) {
    return value instanceof Map<?, ?> fields
        ? SourceRecord.of(origin, raw, fields)
        : SourceRecord.unreadable(origin, raw, "it is not a JSON object");
  }

  /** Parses a value, keeping every digit of its numbers. Jackson's option for that fails on NaN. */
  private @Nullable Object value(JsonParser parser, int depth) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart() && depth > limits.depth()) {
      throw new IOException(
          "it is nested more deeply than %s, which is %d"
              .formatted(StreamerOptions.RECORD_DEPTH.key(), limits.depth()));
    } else if (token == JsonToken.START_OBJECT) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        int before = fields.size();
        parser.nextToken();
        fields.put(name, value(parser, depth + 1));
        if (fields.size() == before) {
          throw new JsonParseException(parser, "it has field '%s' twice".formatted(name));
        }
      }
      return fields;
    } else if (token == JsonToken.START_ARRAY) {
      List<@Nullable Object> elements = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.add(value(parser, depth + 1));
      }
      return elements;
    } else if (token.isNumeric()) {
      try {
        return parser.isNaN() ? parser.getNumberValue() : parser.getNumberValueExact();
      } catch (NumberFormatException e) {
        throw new IOException("it has a number that is out of range", e);
      }
    }
    return token.isBoolean() ? (Object) parser.getBooleanValue() : parser.getValueAsString();
  }
}
