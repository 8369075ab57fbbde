package io.giveway.utilities.internal.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads lines with any line ending, and truncates those that exceed the record size limit. */
final class LineReader implements Closeable {
  private final Reader text;
  private final int limit;
  private final char[] buffer = new char[8192];
  private int at;
  private int end;
  private boolean afterReturn;
  private boolean truncated;
  private long number;
  private String separator = "";

  LineReader(Reader text, int limit) {
    this.text = text;
    this.limit = limit;
  }

  /** Returns the next line, or null at the end. A truncated line is still longer than the limit. */
  @Nullable String next() throws IOException {
    while (truncated) {
      read();
    }
    number++;
    String line = read();
    // Some programs end a file with Ctrl-Z. Concatenated files have byte-order marks in the middle.
    return "\u001A".equals(line) ? "" : StringUtils.removeStart(line, "\uFEFF");
  }

  /** Returns the line ending that came before the latest line. */
  String separator() {
    return separator;
  }

  long number() {
    return number;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private @Nullable String read() throws IOException {
    StringBuilder start = new StringBuilder(0);
    truncated = false;
    separator = afterReturn ? "\r" : "\n";
    while (start.length() <= limit) {
      if (at == end) {
        at = 0;
        end = Math.max(0, text.read(buffer));
        if (end == 0) {
          return start.isEmpty() ? null : start.toString();
        }
      }
      if (afterReturn && buffer[at] == '\n') {
        separator = "\r\n";
        at++;
      }
      int from = at;
      while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
        at++;
      }
      String part = new String(buffer, from, at - from);
      afterReturn = at < end && buffer[at] == '\r';
      if (at < end) {
        at++;
        return start.isEmpty() ? part : start + part;
      }
      start.append(part);
    }
    truncated = true;
    return start.toString();
  }
}
