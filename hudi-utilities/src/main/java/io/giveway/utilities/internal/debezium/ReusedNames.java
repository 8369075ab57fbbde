package io.giveway.utilities.internal.debezium;

import io.giveway.utilities.internal.rows.ColumnNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Finds column names that have passed to another column, as after a rename and an {@code ADD} with
 * no event in between. Only the column order reveals this: columns keep their relative order, and
 * PostgreSQL adds a new column at the end.
 */
final class ReusedNames {
  /** Common affixes in the name of a column's copy, as in price_new. */
  private static final Pattern COPY = Pattern.compile("_*(new|next|tmp|temp|copy|v\\d+)_*");

  private ReusedNames() {}

  /** Returns a description of what happened to each such column, by its folded name. */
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
              "was renamed and added again, or a new column has appeared before it");
        }
      } else if (old < latest) {
        causes.put(
            after.get(i),
            "has changed its place in the column order, as if another column had taken its name");
      } else {
        latest = old;
        for (int next = old + 1;
            next < before.size() && !after.contains(before.get(next));
            next++) {
          if (mayReplace(older.get(next), older.get(old), newer.get(i))) {
            causes.put(
                after.get(i),
                "may have been replaced by %s, which has disappeared"
                    .formatted(older.get(next).name()));
          }
        }
      }
    }
    return causes;
  }

  /**
   * Whether {@code gone} may be a copy that replaced the column just before it and took its name.
   * Only its name or its type distinguishes that from an ordinary dropped column.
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
