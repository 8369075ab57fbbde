package io.giveway.utilities.internal.rows;

import io.giveway.spark.internal.support.CompositeKey;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;

/**
 * The requirements that every row must meet.
 *
 * @param keys the record key fields, of which at least one needs a value
 * @param ordering the ordering fields, which all need a value
 * @param unset the delete flags, none of which may be true
 */
public record RowCheck(List<String> keys, List<String> ordering, List<String> unset)
    implements Serializable {
  public static final RowCheck NOTHING = new RowCheck(List.of(), List.of(), List.of());

  /** Throws for a bad row. Returns whether a key is a CSV cell with a zero fraction, as in 1.0. */
  boolean apply(SourceRecord record, TypedRow row) {
    boolean fraction = false;
    boolean hasKey = keys.isEmpty();
    for (String key : keys) {
      String text = text(row, key);
      hasKey |= !text.isEmpty();
      Object given = record.parsed().get(key);
      String original = String.valueOf(record.typed() == null ? given : record.typed().get(key));
      fraction |=
          given instanceof CsvCell
              && text.equals(original)
              && original.endsWith("0")
              && NumberParser.plainDecimals(original) > 0
              && original.matches(".*\\.0+");
      if (original.startsWith("0")
          && !text.startsWith(original)
          && StringUtils.isNumeric(original)) {
        throw new BadValueException(
            "its key %s would lose its leading zeros, since column %s holds numbers"
                .formatted(original, key));
      } else if (keys.size() > 1 && new CompositeKey(keys).isAmbiguous(key, text)) {
        throw new BadValueException(
            "its key column %s holds '%.100s', with which Hudi could mistake two rows for one"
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

  /** Returns the value at a path such as {@code user.id}, or empty text if there is none. */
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
