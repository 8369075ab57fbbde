package io.giveway.utilities.internal.format;

import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.CsvCell;
import io.giveway.utilities.internal.rows.KnownColumns;
import io.giveway.utilities.internal.rows.LocaleFormat;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.util.Lazy;
import org.jspecify.annotations.Nullable;

/** Reads a CSV file. An ambiguous cell or a possible row of totals causes an extra pass. */
public final class CsvFile implements RecordReader {
  /** Rows of totals come from spreadsheets, which have at most this many rows. */
  private static final long MAX_SHEET_ROWS = 1 << 20;

  private final String place;
  private final CsvLayout layout;
  private final List<LocaleFormat> locales;
  private final IOSupplier<CsvRows> open;
  private final CsvRows rows;
  private final boolean typed;
  private final boolean findsTotals;
  private final String nullText;
  private final Totals totals = new Totals();
  private boolean totalsScanned;

  public CsvFile(TextFile file, CsvOptions options, KnownColumns columns, RecordLimits limits)
      throws IOException {
    this.place = file.place();
    this.typed = columns.fixed() || options.find(CsvOptions.INFER).orElse(true);
    this.findsTotals = options.findsTotals();
    this.layout = CsvLayout.of(file, options, columns, limits);
    this.nullText = options.find(CsvOptions.NULL).orElse("");
    this.open = () -> new CsvRows(file.open(), layout.delimiter(), options, limits);
    Lazy<List<LocaleFormat.Evidence>> survey = Lazy.lazily(() -> Uncheck.get(this::survey));
    this.locales =
        IntStream.range(0, layout.names().size())
            .mapToObj(i -> options.locale().in(layout.delimiter(), () -> survey.get().get(i)))
            .toList();
    this.rows = open.get();
  }

  @Override
  public @Nullable SourceRecord next() throws IOException {
    CsvRows.Row row = nextData(rows);
    if (row == null) {
      return null;
    }
    Origin origin = new Origin(place, row.line());
    String error = row.error().isEmpty() ? shapeError(row) : row.error();
    if (!error.isEmpty()) {
      return SourceRecord.unreadable(origin, row.raw(), error);
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < Math.min(row.cells().size(), layout.names().size()); i++) {
      String text = row.cells().get(i);
      if (!text.isEmpty() || layout.hasHeading(i)) {
        fields.put(
            layout.names().get(i), isNull(text) ? null : new CsvCell(text, locales.get(i), typed));
      }
    }
    return SourceRecord.of(origin, row.raw(), fields);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  private String shapeError(CsvRows.Row row) throws IOException {
    List<String> names = layout.names();
    if (findsTotals && row.line() <= MAX_SHEET_ROWS && totals.isLabelled(row) && isTotals(row)) {
      return "it looks like a row of totals, with such a label and the sums of the rows above it; if it is data, set %s=none"
          .formatted(StreamerOptions.TOTALS.key());
    }
    for (int i = row.cells().size(); i < names.size(); i++) {
      if (layout.hasHeading(i)) {
        return "it ends after cell %d, so it has no cell for column %s"
            .formatted(row.cells().size(), names.get(i));
      }
    }
    for (int i = names.size(); i < row.cells().size(); i++) {
      if (!row.cells().get(i).isEmpty()) {
        return "its cell %d has no heading".formatted(i + 1);
      }
    }
    return "";
  }

  private boolean isTotals(CsvRows.Row row) throws IOException {
    if (!totalsScanned) {
      readAgain(totals::see);
      totalsScanned = true;
    }
    return totals.has(row);
  }

  private List<LocaleFormat.Evidence> survey() throws IOException {
    List<LocaleFormat.Evidence> columns =
        LocaleFormat.Evidence.ofFile(layout.delimiter(), layout.names().size());
    readAgain(
        row -> {
          for (int i = 0; i < Math.min(columns.size(), row.cells().size()); i++) {
            if (!isNull(row.cells().get(i))) {
              columns.get(i).see(row.cells().get(i));
            }
          }
        });
    return columns;
  }

  private void readAgain(Consumer<CsvRows.Row> action) throws IOException {
    try (CsvRows all = open.get()) {
      for (CsvRows.Row row = nextData(all); row != null; row = nextData(all)) {
        action.accept(row);
      }
    }
  }

  /** Returns the next data row. Skips repeated headers, which concatenated files contain. */
  private CsvRows.@Nullable Row nextData(CsvRows from) throws IOException {
    CsvRows.Row row = from.next();
    while (row != null
        && (row.line() <= layout.header().line()
            || (row.error().isEmpty() && row.cells().equals(layout.header().cells())))) {
      row = from.next();
    }
    return row;
  }

  private boolean isNull(String text) {
    return text.isEmpty() || text.equals(nullText);
  }
}
