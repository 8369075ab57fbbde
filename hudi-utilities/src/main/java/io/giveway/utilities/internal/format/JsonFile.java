package io.giveway.utilities.internal.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads JSON lines, where a bad record affects no other, or arrays and multi-line records. */
public final class JsonFile {
  private JsonFile() {}

  public static RecordReader open(TextFile file, RecordLimits limits) throws IOException {
    JsonRecords records = new JsonRecords(limits);
    return hasLines(file, records) ? lines(file, records) : new Document(file, records);
  }

  private static boolean hasLines(TextFile file, JsonRecords records) throws IOException {
    try (JsonParser parser = records.parser(new BoundedReader(file.open(), records.limits()))) {
      if (parser.nextToken() == JsonToken.START_ARRAY) {
        return false;
      }
      int first = parser.currentTokenLocation().getLineNr();
      // Firehose writes all records into one line, which may be longer than any record.
      return parser.skipChildren().currentLocation().getLineNr() == first
          && (parser.nextToken() != JsonToken.START_OBJECT
              || parser.currentTokenLocation().getLineNr() > first);
    } catch (IOException brokenFirstRecord) {
      return true;
    }
  }

  private static RecordReader lines(TextFile file, JsonRecords records) throws IOException {
    RecordLimits limits = records.limits();
    LineReader lines = new LineReader(file.open(), limits.size());
    return new RecordReader() {
      private final String place = file.place();
      private Iterator<SourceRecord> ofLine = Collections.emptyIterator();

      @Override
      public @Nullable SourceRecord next() throws IOException {
        while (!ofLine.hasNext()) {
          String line = lines.next();
          if (line == null) {
            return null;
          }
          Origin origin = new Origin(place, lines.number());
          if (line.length() > limits.size()) {
            return limits.tooLarge(origin, line);
          }
          ofLine = records.readAll(origin, line.isBlank() ? "" : line).iterator();
        }
        return ofLine.next();
      }

      @Override
      public void close() throws IOException {
        lines.close();
      }
    };
  }

  /** Reads multi-line records. An error fails the file, since the next record cannot be found. */
  private static final class Document implements RecordReader {
    private final String place;
    private final JsonRecords records;
    private final BoundedReader text;
    private final JsonParser parser;
    private boolean inArray;

    Document(TextFile file, JsonRecords records) throws IOException {
      this.place = file.place();
      this.records = records;
      this.text = new BoundedReader(file.open(), records.limits());
      this.parser = records.parser(text);
    }

    @Override
    public @Nullable SourceRecord next() {
      try {
        text.count = 0;
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
          if (token != (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
            return records.next(
                new Origin(place, parser.currentTokenLocation().getLineNr()), parser);
          }
          inArray = !inArray;
        }
        return null;
      } catch (IOException e) {
        throw TextFile.refusal(place + parser.currentLocation().getLineNr(), records.reason(e));
      }
    }

    @Override
    public void close() throws IOException {
      parser.close();
    }
  }

  /** Stops the parser within a record that is too large. */
  private static final class BoundedReader extends FilterReader {
    private static final int STEP = 512;

    private final RecordLimits limits;
    private long count;

    BoundedReader(Reader text, RecordLimits limits) {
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
