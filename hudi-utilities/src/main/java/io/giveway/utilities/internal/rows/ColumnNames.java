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
 * Turns the names in people's files into those of columns, and finds a field's column again.
 *
 * <p>A column is named by the letters and digits of a field. Fields that differ only in their
 * signs, such as {@code C} and {@code C++}, are different: the later one has its signs spelt out in
 * its name. An inferred column remembers whose it is, so that this holds from round to round.
 */
public final class ColumnNames {
  /** The key in a column's metadata of the {@link #identity} of its field. */
  private static final String FIELD = "giveway.field";

  /** Avro takes no letter that needs two chars. */
  private static final String OTHER = "[[^\\p{L}\\p{Nd}_]\\x{10000}-\\x{10FFFF}]";

  private static final Pattern EDGES = Pattern.compile("^" + OTHER + "+|" + OTHER + "++$");
  private static final Pattern GAPS = Pattern.compile(OTHER + "+");
  private static final Pattern NO_SIGNS =
      Pattern.compile("[^\\p{S}\\p{M}\\p{No}#@%&\\x{10000}-\\x{10FFFF}]");

  /** Such as the vowel signs of Devanagari. Avro takes none, and a word is another without them. */
  private static final Pattern MARKS = Pattern.compile("\\p{M}");

  private ColumnNames() {}

  /** A name that Hudi takes: letters, digits and underscores. */
  public static String legal(String name) {
    String word = GAPS.matcher(EDGES.matcher(composed(name)).replaceAll("")).replaceAll("_");
    return word.isEmpty() || Character.isDigit(word.charAt(0)) ? "_" + word : word;
  }

  /** The same for all spellings of one column, whatever their signs. */
  public static String fold(String name) {
    return legal(name).toLowerCase(Locale.ROOT);
  }

  /** The same for all spellings of one field. It is also a column's name. */
  public static String identity(String name) {
    return fold(name) + spelt(name);
  }

  /**
   * The field that a CSV heading stands for: a known name, even if only one of the two has
   * underscores; or else in lower case, unless it is already an identifier such as unitPrice. It
   * keeps the heading's signs.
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
        + signs(heading);
  }

  /** The position of a field's column, or -1. */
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

  /** The identity of a field that stands in one object with another spelling, as e beside E. */
  static String exactly(String field) {
    return "=" + field;
  }

  /** A name with the field's signs spelt out. */
  static String full(String field) {
    return legal(field) + spelt(field);
  }

  /** The name of a new column for the field. */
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

  /** The identity of the field that has claimed the column. */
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

  /** A table's schema, in which the columns have the owners that they have in the other. */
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

  /**
   * For rows that leave the reader. A transformer's column would inherit its owner from the one
   * that it renames.
   */
  public static DataType withoutOwners(DataType type) {
    if (type instanceof ArrayType array) {
      return array.copy(withoutOwners(array.elementType()), array.containsNull());
    }
    return type instanceof StructType struct
        ? DataTypes.createStructType(
            Stream.of(struct.fields())
                .map(
                    column ->
                        new StructField(
                            column.name(),
                            withoutOwners(column.dataType()),
                            column.nullable(),
                            new MetadataBuilder()
                                .withMetadata(column.metadata())
                                .remove(FIELD)
                                .build()))
                .toList())
        : type;
  }

  static StructField withType(StructField column, DataType type) {
    return new StructField(column.name(), type, column.nullable(), column.metadata());
  }

  private static String signs(String name) {
    return NO_SIGNS.matcher(composed(name)).replaceAll("");
  }

  /** By Unicode's names, which never change. */
  private static String spelt(String name) {
    return signs(name)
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
