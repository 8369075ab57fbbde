package io.giveway.spark.internal.read;

import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.Product;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Wraps Hudi's file reader, without its side effects or the filters that Parquet gets wrong. */
// Scala 2.12 and 2.13 each override one of two methods, and vectorTypes has another type in each.
@SuppressWarnings({"MissingOverride", "unchecked"})
final class CheckedFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  private final ParquetFileFormat hudi;
  private final @Nullable StructType changed;
  private final boolean customMerger;

  /**
   * @param changed the table's columns if the scan is of its change feed
   * @param customMerger whether a payload or a merger class merges the table's log files
   */
  CheckedFormat(ParquetFileFormat hudi, @Nullable StructType changed, boolean customMerger) {
    this.customMerger = customMerger;
    this.hudi = hudi;
    this.changed = changed;
  }

  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType data,
      StructType partitions,
      StructType required,
      scala.collection.Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    List<Filter> pushed =
        ScalaCollections.list(filters).stream().filter(filter -> !hasZero(filter)).toList();
    // Hudi turns the vectorized reader on or off for the whole session that it is given.
    Function<StructType, WholeRows.Reader> readerOf =
        columns ->
            new WholeRows.Reader(
                hudi.buildReaderWithPartitionValues(
                    SparkLine.copy(spark),
                    data,
                    partitions,
                    columns,
                    ScalaCollections.seq(pushed),
                    options,
                    hadoop),
                new StructType(ArrayUtils.addAll(columns.fields(), partitions.fields())));
    WholeRows.Reader needed = readerOf.apply(required);
    if (changed != null) {
      return changed.existsRecursively(DecimalType.class::isInstance)
          ? new ChangeImages(needed.rows(), changed, required)
          : needed.rows();
    }
    if (customMerger) { // guard: whole-rows
      return new WholeRows(readerOf.apply(without(partitions, data)), needed);
    }
    return needed.rows();
  }

  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType data,
      StructType partitions,
      StructType required,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    return buildReaderWithPartitionValues(
        spark, data, partitions, required, (scala.collection.Seq<Filter>) filters, options, hadoop);
  }

  @Override
  public boolean supportBatch(SparkSession spark, StructType schema) {
    return hudi.supportBatch(spark, schema);
  }

  @Override
  @SuppressWarnings("rawtypes") // The Seq type differs between Scala versions.
  public Option vectorTypes(StructType required, StructType partitions, SQLConf conf) {
    return hudi.vectorTypes(required, partitions, conf);
  }

  @Override
  public boolean isSplitable(SparkSession spark, Map<String, String> options, Path path) {
    return hudi.isSplitable(spark, options, path);
  }

  @Override
  public String shortName() {
    return hudi.shortName();
  }

  @Override
  public String toString() {
    return hudi.toString();
  }

  private static StructType without(StructType partitions, StructType data) {
    return new StructType(
        Arrays.stream(data.fields())
            .filter(field -> partitions.getFieldIndex(field.name()).isEmpty())
            .toArray(StructField[]::new));
  }

  /** Whether a filter has a floating-point zero. Parquet tells -0.0 from 0.0; SQL does not. */
  private static boolean hasZero(@Nullable Object part) {
    if (part instanceof Filter && part instanceof Product filter) {
      return filter.productIterator().exists(CheckedFormat::hasZero);
    } else if (part instanceof Object[] values) {
      return Arrays.stream(values).anyMatch(CheckedFormat::hasZero);
    }
    return (part instanceof Double || part instanceof Float) && ((Number) part).doubleValue() == 0;
  }
}
