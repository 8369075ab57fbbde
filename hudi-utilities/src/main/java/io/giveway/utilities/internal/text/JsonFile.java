package io.giveway.utilities.internal.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.giveway.utilities.internal.rows.Item;
import io.giveway.utilities.internal.rows.JsonRecords;
import io.giveway.utilities.internal.rows.Limits;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/**
 * JSON lines, in which a bad record costs only itself; or else arrays and records over many lines.
 */
public final class JsonFile {
  private JsonFile() {}

  public static Cursor open(TextFile file, Limits limits) throws IOException {
    JsonRecords records = new JsonRecords(limits);
    return hasLines(file, limits, records)
        ? lines(file, limits, records)
        : new Document(file, limits, records);
  }

  private static boolean hasLines(TextFile file, Limits limits, JsonRecords records)
      throws IOException {
    try (JsonParser parser = records.parser(new Metered(file.open(), limits))) {
      if (parser.nextToken() == JsonToken.START_ARRAY) {
        return false;
      }
      int first = parser.currentTokenLocation().getLineNr();
      return parser.skipChildren().currentLocation().getLineNr() == first;
    } catch (IOException brokenFirstRecord) {
      return true;
    }
  }

  private static Cursor lines(TextFile file, Limits limits, JsonRecords records)
      throws IOException {
    LineReader lines = new LineReader(file.open(), limits.size());
    return new Cursor() {
      @Override
      public @Nullable Item next() throws IOException {
        for (String line = lines.next(); line != null; line = lines.next()) {
          if (line.length() > limits.size()) {
            return limits.tooLarge(file.origin(lines.number()), line);
          } else if (!line.isBlank()) {
            return records.item(file.origin(lines.number()), line);
          }
        }
        return null;
      }

      @Override
      public void close() throws IOException {
        lines.close();
      }
    };
  }

  /** After an error nobody knows where the next record begins, so it fails the file. */
  private static final class Document implements Cursor {
    private final TextFile file;
    private final JsonRecords records;
    private final Metered text;
    private final JsonParser parser;
    private boolean inArray;

    Document(TextFile file, Limits limits, JsonRecords records) throws IOException {
      this.file = file;
      this.records = records;
      this.text = new Metered(file.open(), limits);
      this.parser = records.parser(text);
    }

    @Override
    public @Nullable Item next() {
      try {
        text.count = 0;
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
          if (token != (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
            return records.next(file.origin(parser.currentTokenLocation().getLineNr()), parser);
          }
          inArray = !inArray;
        }
        return null;
      } catch (IOException e) {
        throw TextFile.refusal(
            file.origin(parser.currentLocation().getLineNr()), records.reason(e));
      }
    }

    @Override
    public void close() throws IOException {
      parser.close();
    }
  }

  /** Stops the parser within a record that is too large. */
  private static final class Metered extends FilterReader {
    private static final int STEP = 512;

    private final Limits limits;
    private long count;

    Metered(Reader text, Limits limits) {
      super(text);
      this.limits = limits;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      if (count > limits.size() + STEP) {
        throw new IOException(limits.tooLarge());
      }
      int read = super.read(buffer, offset, Math.min(length, STEP));
      count += read;
      return read;
    }
  }
}
