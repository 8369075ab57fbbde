package io.giveway.utilities.internal.format;

import io.giveway.clustering.GivewayException;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.rows.KnownColumns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.LoggerFactory;

/**
 * The layout of a CSV file, detected from its first rows.
 *
 * @param names the field name of each cell; {@code _c} and the index if it has no heading
 * @param header the header row; it and the rows above it are not data
 */
record CsvLayout(String delimiter, List<String> names, CsvRows.Row header) {
  private static final int SAMPLE = 50;
  private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|");
  private static final CsvRows.Row NO_HEADER = new CsvRows.Row(0, "", List.of(), "");

  boolean hasHeading(int cell) {
    return header.cells().isEmpty() || !header.cells().get(cell).isBlank();
  }

  /** The first rows, split by one candidate delimiter. */
  private record Sample(String delimiter, List<CsvRows.Row> rows) {
    /** Returns the most common number of cells; the greater one in a tie. */
    int width() {
      return rows.stream()
          .map(row -> row.cells().size())
          .distinct()
          .max(Comparator.comparingLong(this::count).thenComparing(Comparator.naturalOrder()))
          .orElse(0);
    }

    long count(int width) {
      return rows.stream().filter(row -> row.cells().size() == width).count();
    }

    long mostKnown(List<String> known) {
      return rows.stream().mapToLong(row -> matches(row, known)).max().orElse(0);
    }
  }

  static CsvLayout of(TextFile file, CsvOptions options, KnownColumns columns, RecordLimits limits)
      throws IOException {
    List<String> known = columns.names();
    List<Sample> samples = new ArrayList<>();
    for (String delimiter : options.delimiter().map(List::of).orElse(DELIMITERS)) {
      samples.add(sample(file, delimiter, options, limits));
    }
    Sample best =
        Collections.max(
            samples,
            Comparator.comparingLong((Sample one) -> one.mostKnown(known))
                .thenComparingLong(one -> one.width() > 1 ? one.count(one.width()) : 0)
                .thenComparingInt(Sample::width));
    long most = best.mostKnown(known);
    boolean positional =
        !options
            .find(CsvOptions.HEADER)
            .orElse(
                !columns.fixed() || best.rows().stream().anyMatch(row -> isHeader(row, columns)));
    if (positional || best.rows().isEmpty()) {
      if (!best.rows().isEmpty() && columns.known().isEmpty()) {
        throw new GivewayException(
            "Option %sheader is false, so the columns need names. Give a schema with --schemaprovider-class."
                .formatted(CsvOptions.PREFIX));
      }
      return new CsvLayout(best.delimiter(), columns.byPosition(best.width()), NO_HEADER);
    }
    long fullest = best.rows().stream().mapToLong(CsvRows.Row::filled).max().orElseThrow();
    // Skip a row as a title only if it is much emptier than the data, or is above known headings.
    CsvRows.Row header =
        best.rows().stream()
            .filter(
                row ->
                    most > 0
                        ? matches(row, known) == most
                        : row.filled() * 2 > fullest
                            && row.cells().size() >= Math.min(fullest, best.width()))
            .max(
                Comparator.comparing((CsvRows.Row row) -> row.filled() * 2 > fullest)
                    .thenComparingLong(row -> -row.line()))
            .orElse(best.rows().get(0));
    if (most == 0
        && (!header.error().isEmpty()
            || (hasNumber(header) && options.find(CsvOptions.HEADER).isEmpty()))) {
      throw file.refusal(
          "line %d does not look like a header%s; set %sheader to say whether the file has one"
              .formatted(
                  header.line(),
                  known.isEmpty()
                      ? ""
                      : " with any of " + StringUtils.abbreviate(String.join(", ", known), 100),
                  CsvOptions.PREFIX));
    }
    requireNoDataAbove(file, best, header);
    return new CsvLayout(best.delimiter(), names(file, header, known), header);
  }

  /** Whether the row is a header for the user's schema. A data cell may match a name by chance. */
  private static boolean isHeader(CsvRows.Row row, KnownColumns columns) {
    List<String> schema = columns.byPosition(row.cells().size());
    long matches = matches(row, columns.names());
    boolean inPlace =
        IntStream.range(0, Math.min(schema.size(), row.cells().size()))
            .anyMatch(
                i -> ColumnNames.fold(schema.get(i)).equals(ColumnNames.fold(row.cells().get(i))));
    return matches * 2 > Math.min(row.filled(), schema.size())
        || (matches > 0 && (row.cells().size() != schema.size() || (inPlace && !hasNumber(row))));
  }

  private static boolean hasNumber(CsvRows.Row row) {
    return row.cells().stream().anyMatch(cell -> cell.matches("[-+]?\\d[\\d.,:/ -]*"));
  }

  private static void requireNoDataAbove(TextFile file, Sample sample, CsvRows.Row header) {
    for (CsvRows.Row row : sample.rows()) {
      if (row.line() < header.line()
          && row.filled() > 2
          && row.filled() >= header.filled()
          && row.cells().stream().anyMatch(cell -> cell.matches("[-+\\d.,]+"))) {
        throw file.refusal(
            "line %d looks like data, but is above the header in line %d"
                .formatted(row.line(), header.line()));
      }
    }
  }

  private static List<String> names(TextFile file, CsvRows.Row header, List<String> known) {
    List<String> folded = header.cells().stream().map(ColumnNames::fold).toList();
    List<String> names = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (String heading : header.cells()) {
      // A loose match must not take a column that another heading names exactly.
      List<String> free =
          known.stream()
              .filter(
                  name ->
                      ColumnNames.fold(name).equals(ColumnNames.fold(heading))
                          || !folded.contains(ColumnNames.fold(name)))
              .toList();
      String name = heading.isBlank() ? "_c" + names.size() : ColumnNames.ofHeading(heading, free);
      if (!seen.add(ColumnNames.identity(name))) {
        throw file.refusal(
            "the header in line %d has column %s twice".formatted(header.line(), name));
      }
      names.add(name);
    }
    return names;
  }

  private static long matches(CsvRows.Row row, List<String> known) {
    Set<String> loose =
        known.stream()
            .map(name -> ColumnNames.fold(name).replace("_", ""))
            .collect(Collectors.toSet());
    return row.cells().stream()
        .filter(cell -> !cell.isEmpty() && cell.length() < 200)
        .map(cell -> ColumnNames.fold(cell).replace("_", ""))
        .distinct()
        .filter(loose::contains)
        .count();
  }

  private static Sample sample(
      TextFile file, String delimiter, CsvOptions options, RecordLimits limits) throws IOException {
    List<CsvRows.Row> rows = new ArrayList<>();
    try (CsvRows reader = new CsvRows(file.open(), delimiter, options, limits)) {
      long size = 0;
      for (CsvRows.Row row = reader.next();
          row != null;
          row = rows.size() < SAMPLE && size < limits.size() ? reader.next() : null) {
        rows.add(row);
        size += row.raw().length();
      }
    } catch (IOException e) {
      // The delimiter may be wrong. If it is right, reading the file fails at the same place.
      LoggerFactory.getLogger(CsvLayout.class).debug("The sample of a CSV file ends early", e);
    }
    return new Sample(delimiter, rows);
  }
}
