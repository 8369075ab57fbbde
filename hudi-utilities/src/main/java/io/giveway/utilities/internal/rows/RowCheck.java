package io.giveway.utilities.internal.rows;

import io.giveway.spark.internal.support.CompositeKey;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;

/**
 * What a row must have.
 *
 * @param keys at least one of these fields
 * @param ordering each of these fields
 * @param unset none of these flags
 */
public record RowCheck(List<String> keys, List<String> ordering, List<String> unset)
    implements Serializable {
  public static final RowCheck NOTHING = new RowCheck(List.of(), List.of(), List.of());

  /** Returns whether a key is a cell of CSV that is spelt as 1.0 is. */
  boolean apply(SourceRecord record, TypedRow row) {
    boolean fraction = false;
    boolean hasKey = keys.isEmpty();
    for (String key : keys) {
      String text = text(row, key);
      hasKey |= !text.isEmpty();
      Object given = record.parsed().get(key);
      String spelt = String.valueOf(record.typed() == null ? given : record.typed().get(key));
      fraction |=
          given instanceof CsvCell
              && text.equals(spelt)
              && spelt.endsWith("0")
              && NumberParser.plainDecimals(spelt) > 0
              && spelt.matches(".*\\.0+");
      if (spelt.startsWith("0") && !text.startsWith(spelt) && StringUtils.isNumeric(spelt)) {
        throw new BadValueException(
            "its key %s would lose its leading zeros, since column %s holds numbers"
                .formatted(spelt, key));
      } else if (keys.size() > 1 && new CompositeKey(keys).isAmbiguous(key, text)) {
        throw new BadValueException(
            "its key column %s holds '%.100s', with which Hudi could take two rows for one"
                .formatted(key, text));
      }
    }
    if (!hasKey) {
      throw new BadValueException("it has no record key (%s)".formatted(String.join(", ", keys)));
    }
    for (String flag : unset) {
      if (text(row, flag).equals("true")) {
        throw new BadValueException(
            "it has %s set, and a bulk insert cannot delete; use --op UPSERT".formatted(flag));
      }
    }
    for (String field : ordering) {
      if (text(row, field).isEmpty()) {
        throw new BadValueException("it has no value in the ordering field " + field);
      }
    }
    return fraction;
  }

  /** The value at a path such as {@code user.id}; empty if there is none. */
  private static String text(TypedRow row, String path) {
    int dot = path.indexOf('.');
    if (dot < 0) {
      return Objects.toString(row.get(path), "");
    }
    return row.get(path.substring(0, dot)) instanceof TypedRow nested
        ? text(nested, path.substring(dot + 1))
        : "";
  }
}
