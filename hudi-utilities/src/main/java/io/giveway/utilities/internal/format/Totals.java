package io.giveway.utilities.internal.format;

import io.giveway.utilities.internal.rows.LocaleFormat;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the rows of totals in a CSV file: they have a label such as "Total", and a cell that is the
 * sum of the cells above it. Pass every row to {@link #see}, in order.
 */
final class Totals {
  private static final Pattern LABEL =
      Pattern.compile("(?iu)(grand |sub-?)?(total(s|e)?|totaal|sum(me|ma)?|gesamt|итого|合計|合计):?");

  /** The running sums, keyed by decimal mark and column index. */
  private final Map<String, Double> sums = new HashMap<>();

  private final Map<String, Double> sinceSubtotal = new HashMap<>();
  private final Set<Long> lines = new HashSet<>();
  private final Matcher label = LABEL.matcher("");

  boolean isLabelled(CsvRows.Row row) {
    for (String cell : row.cells()) {
      if (!cell.isEmpty()) {
        // Most rows begin with an id, and the digit check saves running the pattern on them.
        return !Character.isDigit(cell.charAt(cell.length() - 1)) && label.reset(cell).matches();
      }
    }
    return false;
  }

  void see(CsvRows.Row row) {
    Map<String, Double> cells = new HashMap<>();
    for (int i = 0; i < row.cells().size(); i++) {
      for (String mark : List.of("point", "comma")) {
        String column = mark + i;
        LocaleFormat.number(row.cells().get(i), mark)
            .ifPresent(number -> cells.put(column, number.doubleValue()));
      }
    }
    if (isLabelled(row) && cells.entrySet().stream().anyMatch(this::isSum)) {
      lines.add(row.line());
      sinceSubtotal.clear();
    } else {
      cells.forEach((column, cell) -> sums.merge(column, cell, Double::sum));
      cells.forEach((column, cell) -> sinceSubtotal.merge(column, cell, Double::sum));
    }
  }

  boolean has(CsvRows.Row row) {
    return lines.contains(row.line());
  }

  private boolean isSum(Map.Entry<String, Double> cell) {
    return Stream.of(sums, sinceSubtotal)
        .map(sum -> sum.getOrDefault(cell.getKey(), 0.0))
        .anyMatch(sum -> sum != 0 && Math.abs(sum - cell.getValue()) <= Math.abs(sum) * 1e-12);
  }
}
