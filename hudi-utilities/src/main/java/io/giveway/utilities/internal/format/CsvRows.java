package io.giveway.utilities.internal.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the non-blank rows of a CSV file. Unlike the available parsers, it reports a bad row with
 * its line number and raw text, continues with the next row, and keeps control characters.
 */
final class CsvRows implements Closeable {
  private static final int MAX_COLUMNS = 5000;

  /** One row. An empty cell is an empty string, and {@code error} is empty for a good row. */
  record Row(long line, String raw, List<String> cells, String error) {
    long filled() {
      return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }
  }

  private final LineReader lines;
  private final RecordLimits limits;
  private final String delimiter;
  private final char quote;
  private final char escape;
  private final String comment;
  private final boolean trimsStart;
  private final boolean trimsEnd;

  /** The earlier lines of the current row, if it spans lines. */
  private final StringBuilder earlier = new StringBuilder();

  private String line = "";
  private int at;

  CsvRows(Reader text, String delimiter, CsvOptions options, RecordLimits limits) {
    this.lines = new LineReader(text, limits.size());
    this.limits = limits;
    this.delimiter = delimiter;
    this.quote = options.letter(CsvOptions.QUOTE, '"');
    this.escape = options.letter(CsvOptions.ESCAPE, quote);
    this.comment = options.find(CsvOptions.COMMENT).orElse("\n");
    this.trimsStart = options.find(CsvOptions.TRIM_START).orElse(true);
    this.trimsEnd = options.find(CsvOptions.TRIM_END).orElse(true);
  }

  @Nullable Row next() throws IOException {
    for (String first = lines.next(); first != null; first = lines.next()) {
      if (!first.isBlank() && !first.startsWith(comment)) {
        Row row = read(first);
        if (Collections.frequency(row.cells(), "") < row.cells().size() || !row.error().isEmpty()) {
          return row;
        }
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }

  private Row read(String first) throws IOException {
    long number = lines.number();
    List<String> cells = new ArrayList<>();
    String error = "";
    earlier.setLength(0);
    line = first;
    for (at = 0; at <= line.length(); at += delimiter.length()) {
      while (trimsStart && at < line.length() && isBlank(at) && !line.startsWith(delimiter, at)) {
        at++;
      }
      boolean isQuoted = at < line.length() && line.charAt(at) == quote;
      String cell = isQuoted ? quoted(number) : plain();
      if (cell == null) {
        error = "a quote is never closed";
      } else if ((isQuoted && !plain().isBlank()) || cells.size() == MAX_COLUMNS) {
        error =
            "it has over %d cells, or a misplaced quote (if quotes are written as \\\", set %sescape)"
                .formatted(MAX_COLUMNS, CsvOptions.PREFIX);
      } else {
        cells.add(cell);
      }
    }
    String raw = earlier.isEmpty() ? line : earlier + line;
    return raw.length() > limits.size()
        ? new Row(number, limits.shortened(raw), List.of(), limits.tooLarge())
        : new Row(number, raw, error.isEmpty() ? cells : List.of(), error);
  }

  /** Reads up to the next delimiter. */
  private String plain() {
    int start = at;
    int next = line.indexOf(delimiter, at);
    at = next < 0 ? line.length() : next;
    int end = at;
    while (trimsEnd && end > start && isBlank(end - 1)) {
      end--;
    }
    return line.substring(start, end);
  }

  /** Reads up to the closing quote, which may be on a later line. Returns null if there is none. */
  private @Nullable String quoted(long number) throws IOException {
    StringBuilder cell = new StringBuilder();
    for (at++; ; ) {
      while (at < line.length()) {
        char letter = line.charAt(at++);
        if (letter == escape
            && at < line.length()
            && (line.charAt(at) == quote || line.charAt(at) == escape)) {
          letter = line.charAt(at++);
        } else if (letter == quote) {
          return cell.toString();
        }
        cell.append(letter);
      }
      if (earlier.length() + line.length() > limits.size()) {
        throw new IOException(
            "the quote in line %d is never closed, or %s".formatted(number, limits.tooLarge()));
      }
      String more = lines.next();
      if (more == null) {
        return null;
      }
      earlier.append(line).append(lines.separator());
      cell.append(lines.separator());
      line = more;
      at = 0;
    }
  }

  private boolean isBlank(int index) {
    return line.charAt(index) == ' ' || line.charAt(index) == '\t';
  }
}
