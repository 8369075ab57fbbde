package io.giveway.utilities.internal.debezium;

import io.giveway.utilities.internal.rows.ColumnNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Finds the columns whose names now stand for other columns, as after a rename and an {@code ADD}
 * with no event between them. Only the order of the columns shows that: a column keeps its place
 * among the others, and PostgreSQL adds a new one at the end.
 */
final class ReusedNames {
  /** What people add to the name of a column for its copy. */
  private static final Pattern COPY = Pattern.compile("_*(new|next|tmp|temp|copy|v\\d+)_*");

  private ReusedNames() {}

  /** What has happened to each such column, in words, by its folded name. */
  static Map<String, String> between(
      List<SourceColumn> older, List<SourceColumn> newer, Connector connector) {
    List<String> before = names(older);
    List<String> after = names(newer);
    Map<String, String> causes = new HashMap<>();
    int latest = -1;
    for (int i = 0; i < after.size(); i++) {
      int old = before.indexOf(after.get(i));
      if (old < 0) {
        if (connector == Connector.POSTGRES
            && latest + 1 < before.size()
            && after.indexOf(before.get(latest + 1)) > i) {
          causes.put(
              before.get(latest + 1),
              "was renamed and added again, or a column has come before it");
        }
      } else if (old < latest) {
        causes.put(
            after.get(i), "has changed its place, as if its name had gone to another column");
      } else {
        latest = old;
        for (int next = old + 1;
            next < before.size() && !after.contains(before.get(next));
            next++) {
          if (mayReplace(older.get(next), older.get(old), newer.get(i))) {
            causes.put(
                after.get(i),
                "may have been replaced by %s, which has gone".formatted(older.get(next).name()));
          }
        }
      }
    }
    return causes;
  }

  /**
   * A copy that takes the name of the column just before it looks like any dropped column, but for
   * its name or its type.
   */
  private static boolean mayReplace(SourceColumn gone, SourceColumn before, SourceColumn now) {
    String name = ColumnNames.fold(now.name());
    return gone.type().equals(now.type())
        && (!before.type().equals(now.type())
            || COPY.matcher(ColumnNames.fold(gone.name()).replace(name, "")).matches());
  }

  private static List<String> names(List<SourceColumn> columns) {
    return columns.stream().map(column -> ColumnNames.fold(column.name())).toList();
  }
}
