package io.giveway.utilities.internal.rows;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.spark.internal.support.ColumnTypes;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.shim.RowCache;
import io.giveway.utilities.internal.shim.SparkInternals;
import io.giveway.utilities.internal.shim.SparkValues;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Turns records into rows of a schema, and bad ones into rejects. Without a folder for rejects, the
 * first bad record throws.
 */
public final class RowValidator implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_IGNORED = 20;
  private static final int SAMPLE = 500;

  private final transient SparkSession spark;
  private final KnownColumns columns;
  private final ValueConverter values;
  private final RowCheck check;
  private final boolean keepsRejects;
  private final boolean keepsCopies;

  public RowValidator(SparkSession spark, Settings settings, KnownColumns columns, RowCheck check) {
    this.spark = spark;
    this.values =
        new ValueConverter(
            new NumberConverter(
                LocaleFormat.of(settings, List.of()),
                columns.fixed(),
                Set.copyOf(ColumnTypes.of(columns.known()).keySet())),
            SparkInternals.zone(spark),
            settings.get(StreamerOptions.JSON_BYTES).equals("base64"));
    this.columns = columns;
    this.check = check;
    this.keepsRejects = !settings.get(StreamerOptions.REJECTS).isEmpty();
    this.keepsCopies = !settings.get(StreamerOptions.ARCHIVE).isEmpty();
  }

  /** Reads the records once, and caches the result until it is closed. */
  public ValidatedRows validate(SourceData data, StructType type) {
    return validate(data, type, keepsRejects, null);
  }

  /** Like {@link #validate}, but a bad record always becomes a reject and never throws. */
  public ValidatedRows setAsideBad(SourceData data, StructType type) {
    return validate(data, type, true, null);
  }

  /**
   * Like {@link #validate}, but adds and widens columns as the records require. Tries the known
   * schema first, and then one inferred from a sample, so that one pass is usually enough.
   *
   * @param accept is called with the schema before any row is rejected
   */
  public ValidatedRows evolve(
      SourceData data, ColumnWidening.Stored stored, Consumer<StructType> accept) {
    StructType type = columns.known();
    if (!type.isEmpty()) {
      ValidatedRows rows = setAsideBad(data, type);
      if (rows.rejectCount() == 0 && rows.ignored().isEmpty()) {
        accept.accept(type);
        return rows;
      }
      rows.close();
    }
    StructType guess = SchemaInference.schema(sample(data), columns);
    CollectionAccumulator<Tuple2<Integer, String>> scanned =
        spark.sparkContext().collectionAccumulator();
    ValidatedRows rows = validate(data, guess, true, scanned);
    type =
        SchemaInference.schema(
            scanned.value().stream()
                .sorted(Comparator.comparing(Tuple2::_1))
                .map(Tuple2::_2)
                .toList(),
            columns);
    if (!type.equals(guess)) {
      rows.close();
      rows = setAsideBad(data, type);
    }
    accept.accept(type);
    if (rows.rejectCount() == 0) {
      return rows;
    }
    rows.close();
    return validate(data, ColumnWidening.widen(type, data, columns, values.numbers(), stored));
  }

  private List<String> sample(SourceData data) {
    return data.records(columns)
        .mapPartitions(
            part -> {
              SchemaInference.Scan scan = new SchemaInference.Scan(columns);
              IteratorUtils.boundedIterator(part, SAMPLE).forEachRemaining(scan::see);
              return List.of(scan.type()).iterator();
            })
        .collect();
  }

  /** {@code scanned}, if not null, receives the type that each task infers. */
  private ValidatedRows validate(
      SourceData data,
      StructType type,
      boolean setsAside,
      @Nullable CollectionAccumulator<Tuple2<Integer, String>> scanned) {
    CollectionAccumulator<String> ignored = spark.sparkContext().collectionAccumulator();
    LongAccumulator fractions = spark.sparkContext().longAccumulator();
    StructType layout =
        ValidatedRows.layout((StructType) ColumnNames.withoutOwners(type), data.notes());
    JavaRDD<TypedRow> all =
        data.records(columns)
            .mapPartitions(
                part -> {
                  RowConverter converter =
                      new RowConverter(type, "", values, name -> addIgnored(ignored, name));
                  SchemaInference.Scan scan = new SchemaInference.Scan(columns);
                  LatestFile file = new LatestFile();
                  Iterator<TypedRow> rows =
                      IteratorUtils.transformedIterator(
                          part,
                          record -> {
                            if (scanned != null) {
                              infer(record, scan);
                            }
                            return TypedRow.of(
                                validate(record, converter, setsAside, fractions, file), layout);
                          });
                  if (scanned != null) {
                    TaskCompletionListener report =
                        task -> scanned.add(new Tuple2<>(task.partitionId(), scan.type()));
                    TaskContext.get().addTaskCompletionListener(report);
                  }
                  return rows;
                });
    return ValidatedRows.of(new RowCache(spark, all, layout), type, ignored, fractions);
  }

  private void infer(SourceRecord record, SchemaInference.Scan scan) {
    if (!keepsRejects && !record.error().isEmpty()) {
      throw record.refusal(record.error());
    }
    scan.see(record);
  }

  private static void addIgnored(CollectionAccumulator<String> ignored, String name) {
    if (ignored.value().size() < MAX_IGNORED) {
      ignored.add(StringUtils.abbreviate(name, 60));
    }
  }

  /** Returns the record as the values of one {@link ValidatedRows#layout} row. */
  private @Nullable Object[] validate(
      SourceRecord record,
      RowConverter converter,
      boolean setsAside,
      LongAccumulator fractions,
      LatestFile file) {
    try {
      if (!record.error().isEmpty()) {
        throw new BadValueException(record.error());
      }
      TypedRow row = converter.convert(record);
      fractions.add(check.apply(record, row) ? 1 : 0);
      return new @Nullable Object[] {
        SparkValues.of(row),
        null,
        SparkValues.of(record.partition()),
        keepsCopies ? SparkValues.of(copy(record, row, converter)) : null,
        file.of(record),
        record.notes() == null ? null : SparkValues.of(record.notes())
      };
    } catch (BadValueException e) {
      if (!setsAside) {
        throw record.refusal(String.valueOf(e.getMessage()));
      }
      JsonNode reject =
          Json.versioned()
              .put("origin", record.origin().toString())
              .put("reason", e.getMessage())
              .put("raw", record.raw().isEmpty() ? Json.format(record.toMap()) : record.raw());
      return new @Nullable Object[] {
        null, SparkValues.of(reject.toString()), null, null, null, null
      };
    }
  }

  /** Returns the archive line: JSON input as is, and other input as JSON with all its fields. */
  private static String copy(SourceRecord record, TypedRow row, RowConverter converter) {
    if (!record.raw().isEmpty()
        && record.typed() == null
        && record.parsed().values().stream().noneMatch(CsvCell.class::isInstance)) {
      return record.raw().replace('\n', ' ').replace('\r', ' ');
    }
    Map<String, @Nullable Object> all = row.toMap();
    for (Map.Entry<?, ?> field : record.toMap().entrySet()) {
      if (converter.index(field.getKey().toString()) < 0) {
        all.put(field.getKey().toString(), field.getValue());
      }
    }
    return Json.format(all);
  }

  /** Caches the current file's name in Spark's internal form, to convert it once per file. */
  private static final class LatestFile {
    private String place = "";
    private Object name = SparkValues.of("");

    Object of(SourceRecord record) {
      if (!place.equals(record.origin().place())) {
        place = record.origin().place();
        name = SparkValues.of(record.file());
      }
      return name;
    }
  }
}
