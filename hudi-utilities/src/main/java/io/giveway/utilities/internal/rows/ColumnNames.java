package io.giveway.utilities.internal.rows;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Turns the field names of the input into column names, and finds the column of a field.
 *
 * <p>A column is named by the letters and digits of its field. Fields that differ only in symbols,
 * such as {@code C} and {@code C++}, get separate columns: the later name includes the names of its
 * symbols. An inferred column records its field (its owner), so that later batches agree.
 */
public final class ColumnNames {
  /** The key in a column's metadata that holds the {@link #identity} of its owner. */
  private static final String FIELD = "giveway.field";

  /** The characters that Avro forbids in a name, including all that need a surrogate pair. */
  private static final String ILLEGAL = "[[^\\p{L}\\p{Nd}_]\\x{10000}-\\x{10FFFF}]";

  private static final Pattern EDGES = Pattern.compile("^" + ILLEGAL + "+|" + ILLEGAL + "++$");
  private static final Pattern GAPS = Pattern.compile(ILLEGAL + "+");
  private static final Pattern NOT_SYMBOLS =
      Pattern.compile("[^\\p{S}\\p{M}\\p{No}#@%&\\x{10000}-\\x{10FFFF}]");

  /** Combining marks, such as Devanagari vowels. Avro forbids them, but they distinguish words. */
  private static final Pattern MARKS = Pattern.compile("\\p{M}");

  private ColumnNames() {}

  /** Returns the name as Hudi accepts it, with only letters, digits and underscores. */
  public static String legal(String name) {
    String word = GAPS.matcher(EDGES.matcher(composed(name)).replaceAll("")).replaceAll("_");
    return word.isEmpty() || Character.isDigit(word.charAt(0)) ? "_" + word : word;
  }

  /** Returns the legal name in lower case, so that case and symbols make no difference. */
  public static String fold(String name) {
    return legal(name).toLowerCase(Locale.ROOT);
  }

  /** Like {@link #fold}, but symbols do make a difference. The result is a legal column name. */
  public static String identity(String name) {
    return fold(name) + symbolNames(name);
  }

  /**
   * Returns the field name for a CSV heading: a known name that matches, ignoring underscores; or
   * else the heading in lower case, unless it is an identifier such as unitPrice. The heading's
   * symbols are appended.
   */
  public static String ofHeading(String heading, List<String> known) {
    String name = legal(heading);
    boolean kept = name.equals(heading.strip()) && Character.isLowerCase(name.charAt(0));
    String folded = fold(heading);
    return known.stream()
            .filter(one -> fold(one).equals(folded))
            .findFirst()
            .or(
                () ->
                    known.stream()
                        .filter(one -> squeeze(fold(one)).equals(squeeze(folded)))
                        .findFirst())
            .orElse(kept ? name : folded)
        + symbols(heading);
  }

  /** Returns the index of a field's column, or -1. */
  public static int find(String field, List<StructField> columns) {
    int exact =
        columns.stream().map(ColumnNames::owner).toList().indexOf(Optional.of(exactly(field)));
    if (exact >= 0) {
      return exact;
    }
    String identity = identity(field);
    String folded = fold(field);
    int unclaimed = -1;
    for (int i = 0; i < columns.size(); i++) {
      StructField column = columns.get(i);
      if (owner(column).orElseGet(() -> identity(column.name())).equals(identity)) {
        return i;
      } else if (owner(column).isEmpty() && fold(column.name()).equals(folded)) {
        unclaimed = i;
      }
    }
    return unclaimed;
  }

  /** Returns the type of a field's column, if the schema has one. */
  public static Optional<DataType> typeOf(String field, StructType schema) {
    int column = find(field, List.of(schema.fields()));
    return column < 0 ? Optional.empty() : Optional.of(schema.fields()[column].dataType());
  }

  /** Returns the identity of a field whose object also has another spelling of it, as e and E. */
  static String exactly(String field) {
    return "=" + field;
  }

  /** Returns the legal name followed by the names of the field's symbols. */
  static String full(String field) {
    return legal(field) + symbolNames(field);
  }

  /** Returns an unused name for the field's new column. */
  static String free(String field, List<StructField> columns) {
    Set<String> taken =
        columns.stream().map(column -> fold(column.name())).collect(Collectors.toSet());
    boolean standIn = MARKS.matcher(composed(field)).find();
    String full = standIn ? "_c" + columns.size() : full(field);
    return Stream.concat(
            Stream.of(standIn ? full : legal(field), full),
            Stream.iterate(2, n -> n + 1).map(n -> full + "_" + n))
        .filter(name -> !taken.contains(fold(name)))
        .findFirst()
        .orElseThrow();
  }

  /** Returns the identity of the field that owns the column, if any. */
  static Optional<String> owner(StructField column) {
    return Optional.of(column.metadata())
        .filter(all -> all.contains(FIELD))
        .map(all -> all.getString(FIELD));
  }

  static StructField ownedBy(StructField column, String identity) {
    return new StructField(
        column.name(),
        column.dataType(),
        column.nullable(),
        new MetadataBuilder().withMetadata(column.metadata()).putString(FIELD, identity).build());
  }

  /** Returns the table's type with the owners of the inferred type's columns copied into it. */
  public static DataType withOwners(DataType table, DataType inferred) {
    if (table instanceof ArrayType array && inferred instanceof ArrayType other) {
      return array.copy(withOwners(array.elementType(), other.elementType()), array.containsNull());
    }
    if (!(table instanceof StructType struct && inferred instanceof StructType others)) {
      return table;
    }
    List<StructField> columns = new ArrayList<>();
    for (StructField column : struct.fields()) {
      StructField other =
          others.getFieldIndex(column.name()).isEmpty() ? column : others.apply(column.name());
      StructField typed = withType(column, withOwners(column.dataType(), other.dataType()));
      columns.add(owner(other).map(identity -> ownedBy(typed, identity)).orElse(typed));
    }
    return DataTypes.createStructType(columns);
  }

  /** Removes the owners, so that a column that a transformer renames does not inherit one. */
  public static DataType withoutOwners(DataType type) {
    if (type instanceof ArrayType array) {
      return array.copy(withoutOwners(array.elementType()), array.containsNull());
    }
    if (!(type instanceof StructType struct)) {
      return type;
    }
    List<StructField> columns = new ArrayList<>();
    for (StructField column : struct.fields()) {
      MetadataBuilder rest = new MetadataBuilder().withMetadata(column.metadata()).remove(FIELD);
      DataType inner = withoutOwners(column.dataType());
      columns.add(new StructField(column.name(), inner, column.nullable(), rest.build()));
    }
    return DataTypes.createStructType(columns);
  }

  static StructField withType(StructField column, DataType type) {
    return new StructField(column.name(), type, column.nullable(), column.metadata());
  }

  private static String symbols(String name) {
    return NOT_SYMBOLS.matcher(composed(name)).replaceAll("");
  }

  /** Returns the Unicode names of the symbols in a name. Those names never change. */
  private static String symbolNames(String name) {
    return symbols(name)
        .codePoints()
        .mapToObj(
            sign ->
                "_" + fold(StringUtils.removeEnd(String.valueOf(Character.getName(sign)), " SIGN")))
        .collect(Collectors.joining());
  }

  private static String composed(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC);
  }

  private static String squeeze(String name) {
    return name.charAt(0) + name.substring(1).replace("_", "");
  }
}
