package io.giveway.utilities.internal.rows;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.StreamerOptions;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Sorts items into rows of a schema, and rejects. Without a place for those, the first one throws.
 */
public final class Sieve implements Serializable {
  /** The column of {@link Sifted#withSources} that holds a row's source partition. */
  public static final String SOURCE = "_giveway_source";

  private static final long serialVersionUID = 1L;
  private static final int MOST_IGNORED = 20;

  private final StructType type;
  private final Scalars scalars;
  private final Required required;
  private final boolean keepsRejects;
  private final boolean keepsCopies;

  /**
   * What a row must have.
   *
   * @param keys at least one of these fields
   * @param ordering each of these fields
   */
  public record Required(List<String> keys, List<String> ordering) implements Serializable {
    public static final Required NOTHING = new Required(List.of(), List.of());
  }

  public Sieve(SparkSession spark, Settings settings, StructType type, Required required) {
    this.type = type;
    this.scalars =
        new Scalars(
            Spelling.of(settings, List.of()),
            DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone()));
    this.required = required;
    this.keepsRejects = !settings.get(StreamerOptions.REJECTS).isEmpty();
    this.keepsCopies = !settings.get(StreamerOptions.ARCHIVE).isEmpty();
  }

  /** Reads the items, once, and keeps the result until it is closed. */
  public Sifted sift(SparkSession spark, JavaRDD<Item> items) {
    CollectionAccumulator<String> ignored = spark.sparkContext().collectionAccumulator();
    JavaRDD<InternalRow> all =
        items.mapPartitions(
            part -> {
              RowMaker maker = new RowMaker(type, "", scalars, name -> note(ignored, name));
              UnsafeProjection compact = UnsafeProjection.create(Sifted.layout(type));
              return IteratorUtils.transformedIterator(
                  part, item -> compact.apply(sift(item, maker)).copy());
            });
    return new Sifted(spark, type, all, ignored);
  }

  private static void note(CollectionAccumulator<String> ignored, String name) {
    if (ignored.value().size() < MOST_IGNORED) {
      ignored.add(StringUtils.abbreviate(name, 60));
    }
  }

  private InternalRow sift(Item item, RowMaker maker) {
    try {
      if (!item.error().isEmpty()) {
        throw new Unfit(item.error());
      }
      InternalRow row = maker.make(item.fields());
      check(item, row);
      return new GenericInternalRow(
          new @Nullable Object[] {
            row,
            null,
            UTF8String.fromString(item.source()),
            keepsCopies ? UTF8String.fromString(copy(item, row, maker)) : null
          });
    } catch (Unfit e) {
      if (!keepsRejects) {
        throw item.refusal(String.valueOf(e.getMessage()));
      }
      JsonNode reject =
          Json.versioned()
              .put("origin", item.origin())
              .put("reason", e.getMessage())
              .put("raw", item.raw().isEmpty() ? Trees.json(item.fields()) : item.raw());
      return new GenericInternalRow(
          new @Nullable Object[] {null, UTF8String.fromString(reject.toString()), null, null});
    }
  }

  private void check(Item item, InternalRow row) {
    if (!required.keys().isEmpty()
        && required.keys().stream().allMatch(key -> text(row, type, key).isEmpty())) {
      throw new Unfit("it has no record key (%s)".formatted(String.join(", ", required.keys())));
    }
    for (String key : required.keys()) {
      Object given = item.fields().get(key);
      if ((given instanceof Cell || given instanceof String)
          && given.toString().matches("0\\d+")
          && !text(row, type, key).startsWith(given.toString())) {
        throw new Unfit(
            "its key %s would lose its leading zeros, since column %s holds numbers"
                .formatted(given, key));
      }
    }
    for (String field : required.ordering()) {
      if (text(row, type, field).isEmpty()) {
        throw new Unfit("it has no value in the ordering field " + field);
      }
    }
  }

  /** JSON as it came. Any other record as JSON, with the columns that the schema leaves out. */
  private String copy(Item item, InternalRow row, RowMaker maker) {
    if (item.type() == null && item.fields().values().stream().noneMatch(Cell.class::isInstance)) {
      return item.raw().replace('\n', ' ').replace('\r', ' ');
    }
    Map<Object, @Nullable Object> all = Trees.of(row, type);
    item.fields()
        .forEach(
            (key, value) -> {
              if (maker.index(key.toString()) < 0) {
                all.put(key, value);
              }
            });
    return Trees.json(all);
  }

  /** The value at a path such as {@code user.id}; empty if there is none. */
  private static String text(InternalRow row, StructType struct, String path) {
    String[] steps = path.split("\\.", 2);
    int i = Scala.optional(struct.getFieldIndex(steps[0])).map(Integer.class::cast).orElse(-1);
    if (i < 0 || row.isNullAt(i)) {
      return "";
    }
    DataType inner = struct.fields()[i].dataType();
    if (steps.length == 1) {
      return row.get(i, inner).toString();
    }
    return inner instanceof StructType nested
        ? text(row.getStruct(i, nested.size()), nested, steps[1])
        : "";
  }
}
