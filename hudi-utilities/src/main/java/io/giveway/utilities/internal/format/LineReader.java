package io.giveway.utilities.internal.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads lines with any ending, and keeps no more of a line than the limit on a record. */
final class LineReader implements Closeable {
  private final Reader text;
  private final int limit;
  private final char[] buffer = new char[8192];
  private int at;
  private int end;
  private boolean afterReturn;
  private boolean cutShort;
  private long number;
  private String separator = "";

  LineReader(Reader text, int limit) {
    this.text = text;
    this.limit = limit;
  }

  /** Null at the end. A line past the limit comes cut short, but still longer than the limit. */
  @Nullable String next() throws IOException {
    while (cutShort) {
      read();
    }
    number++;
    String line = read();
    // Some programs end a file with Ctrl-Z, and joined files have a byte-order mark in the middle.
    return "\u001A".equals(line) ? "" : StringUtils.removeStart(line, "\uFEFF");
  }

  /** What stood between the latest line and the one before it. */
  String separator() {
    return separator;
  }

  /** The number of the latest line. */
  long number() {
    return number;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private @Nullable String read() throws IOException {
    StringBuilder start = new StringBuilder(0);
    cutShort = false;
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
    cutShort = true;
    return start.toString();
  }
}
