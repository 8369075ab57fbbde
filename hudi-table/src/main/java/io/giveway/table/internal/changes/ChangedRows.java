package io.giveway.table.internal.changes;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.adapter.exceptions.LostHistoryException;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.Tuple3;

/** Reads the rows in which pairs of slices differ, and computes each key's net change in tasks. */
final class ChangedRows implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int META = HoodieRecord.HOODIE_META_COLUMNS.size();
  private static final int KEY = HoodieRecord.RECORD_KEY_META_FIELD_ORD;

  private final SliceReader reader;

  /** Null under schema on read, where a name may refer to another column in an older file. */
  private final @Nullable ChosenRows chosen;

  private final HoodieTableMetaClient table;
  private final boolean stamped;
  private final boolean appends;
  private final String since;

  /** A row's key, partition path and data. Its commit time is kept apart. */
  private final StructType content;

  /** Each task has its own copy of this object, and reads one slice at a time. */
  private transient @Nullable Map<String, UnsafeProjection> projections;

  ChangedRows(
      SliceReader reader,
      @Nullable ChosenRows chosen,
      CommitLog log,
      boolean stamped,
      String since) {
    this.chosen = chosen;
    this.reader = reader;
    this.table = log.timeline().metaClient();
    this.stamped = stamped;
    this.appends = log.goesByRequest();
    this.since = since;
    StructField[] all = columns(reader.columns()).fields();
    this.content = new StructType(Arrays.copyOfRange(all, 1, all.length - 1));
  }

  /** Returns the columns of a change, given the table's columns with the meta fields. */
  static StructType columns(StructType stored) {
    StructType all =
        new StructType()
            .add(HoodieRecord.COMMIT_TIME_METADATA_FIELD, DataTypes.StringType)
            .add(HoodieRecord.RECORD_KEY_METADATA_FIELD, DataTypes.StringType)
            .add(HoodieRecord.PARTITION_PATH_METADATA_FIELD, DataTypes.StringType);
    for (int i = META; i < stored.size(); i++) {
      all = all.add(stored.fields()[i]);
    }
    return all.add(TableChanges.TYPE, DataTypes.StringType, false);
  }

  /** Reads pairs that have no earlier slice as inserts, which needs no shuffle. */
  JavaRDD<InternalRow> inserts(JavaRDD<SlicePair> pairs) {
    return pairs.flatMap(
        pair ->
            Iterators.transform(
                read(pair, true, ChangedKeys.ALL, new HashMap<>()),
                row -> change(row._1(), row._2(), TableChanges.INSERT)));
  }

  /** Groups by key, since a key can move between file groups or change in several runs. */
  JavaRDD<InternalRow> net(JavaRDD<SlicePair> pairs, int tasks) {
    return pairs.flatMapToPair(this::versions).groupByKey(tasks).values().flatMap(this::ofKey);
  }

  /**
   * Returns (order, commit time, content) for each row, keyed by partition and record key. The
   * order is {@code 2 * run} for a row before the run, and {@code 2 * run + 1} for one after it.
   */
  private Iterator<Tuple2<String, Tuple3<Integer, String, byte[]>>> versions(SlicePair pair)
      throws IOException {
    ChangedKeys keys =
        orCleaned(() -> pair.changedKeys(reader, table.getStorage(), stamped, appends));
    Map<String, Optional<List<InternalRow>>> baseRows = new HashMap<>();
    return Iterators.concat(
        Iterators.transform(
            List.of(false, true).iterator(),
            after ->
                Iterators.transform(
                    read(pair, after, keys, baseRows),
                    row ->
                        new Tuple2<>(
                            pair.partition() + "\n" + row._2().getString(0),
                            new Tuple3<>(
                                2 * pair.run() + (after ? 1 : 0),
                                row._1(),
                                row._2().copy().getBytes())))));
  }

  private Iterator<InternalRow> ofKey(Iterable<Tuple3<Integer, String, byte[]>> versions) {
    List<Tuple3<Integer, String, byte[]>> inOrder = Lists.newArrayList(versions);
    inOrder.sort(Comparator.comparing(Tuple3::_1));
    ListMultimap<ByteBuffer, String> before = LinkedListMultimap.create();
    ListMultimap<ByteBuffer, String> after = LinkedListMultimap.create();
    for (Tuple3<Integer, String, byte[]> version : inOrder) {
      ByteBuffer row = ByteBuffer.wrap(version._3());
      if (version._1() % 2 == 1) {
        // With the same commit time, it is the same row.
        if (!before.remove(row, version._2())) {
          after.put(row, version._2());
        }
      } else if (after.containsKey(row)) {
        after.get(row).remove(0); // An earlier run wrote this version; this run replaced it.
      } else {
        before.put(row, version._2());
      }
    }
    int updates = Math.min(before.size(), after.size());
    List<InternalRow> changes = new ArrayList<>();
    for (Map.Entry<ByteBuffer, String> row : before.entries()) {
      changes.add(
          change(row, changes.size() < updates ? TableChanges.BEFORE : TableChanges.DELETE));
    }
    for (Map.Entry<ByteBuffer, String> row : after.entries()) {
      changes.add(
          change(
              row,
              changes.size() - before.size() < updates ? TableChanges.AFTER : TableChanges.INSERT));
    }
    return changes.iterator();
  }

  private InternalRow change(Map.Entry<ByteBuffer, String> version, String type) {
    UnsafeRow row = new UnsafeRow(content.size());
    row.pointTo(version.getKey().array(), version.getKey().capacity());
    return change(version.getValue(), row, type);
  }

  private static InternalRow change(String time, InternalRow content, String type) {
    return new JoinedRow(new JoinedRow(text(time), content), text(type));
  }

  private static InternalRow text(String value) {
    return new GenericInternalRow(new Object[] {UTF8String.fromString(value)});
  }

  /**
   * Reads the commit time and content of one slice's rows. The content object is reused for the
   * next row. Two slices with the same base file share its entry in {@code baseRows}.
   */
  private Iterator<Tuple2<String, UnsafeRow>> read(
      SlicePair pair,
      boolean after,
      ChangedKeys keys,
      Map<String, Optional<List<InternalRow>>> baseRows) {
    FileSlice slice = after ? pair.after() : pair.before();
    if (slice == null || (keys.written() != null && keys.written().size() == 0)) {
      return Collections.emptyIterator();
    }
    if (projections == null) {
      projections = new HashMap<>();
    }
    UnsafeProjection toContent =
        projections.computeIfAbsent(
            table.getTableConfig().shouldDropPartitionColumns() ? pair.partition() : "",
            unused -> toContent(pair.partition()));
    Optional<List<InternalRow>> given =
        slice
            .getBaseFile()
            .toJavaOptional()
            .flatMap(
                base ->
                    baseRows.computeIfAbsent(
                        base.getFileName(), name -> orCleaned(() -> choose(base, keys))));
    ClosableIterator<InternalRow> rows =
        orCleaned(
            () -> reader.rowsUpTo(slice, after ? pair.afterUpTo() : pair.beforeUpTo(), given));
    // Emptied on closing, so that a task with many slices does not keep their buffers.
    AtomicReference<ClosableIterator<InternalRow>> open = new AtomicReference<>(rows);
    TaskCompletionListener close =
        task -> Optional.ofNullable(open.getAndSet(null)).ifPresent(ClosableIterator::close);
    TaskContext.get().addTaskCompletionListener(close);
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Tuple2<String, UnsafeRow> computeNext() {
        while (rows.hasNext()) {
          InternalRow row = rows.next();
          if (keys.isWritten(row.getString(KEY))) {
            return new Tuple2<>(row.getString(0), toContent.apply(row));
          }
        }
        close.onTaskCompletion(TaskContext.get());
        return endOfData();
      }
    };
  }

  /** Reads only the changed rows. Returns empty if Hudi's reader must read the whole file. */
  private Optional<List<InternalRow>> choose(HoodieBaseFile base, ChangedKeys keys)
      throws IOException {
    KeySet wanted = keys.written();
    if (chosen == null || wanted == null || !SlicePair.isPlain(base)) {
      return Optional.empty();
    }
    try {
      return Optional.of(chosen.read(table.getStorage(), base, wanted));
    } catch (UnsupportedLayoutException leftToHudisReader) {
      return Optional.empty();
    }
  }

  private UnsafeProjection toContent(String partition) {
    Map<String, @Nullable Object> fromPath = new HashMap<>();
    if (table.getTableConfig().shouldDropPartitionColumns()) {
      Object[] values = HudiActions.partitionValues(table, partition, reader.schema());
      for (int i = 0; i < values.length; i++) {
        fromPath.put(table.getTableConfig().getPartitionFields().get()[i], values[i]);
      }
    }
    StructType stored = reader.columns();
    return UnsafeProjection.create(
        ScalaCollections.seq(
            Stream.of(content.fields())
                .<Expression>map(
                    field ->
                        fromPath.containsKey(field.name())
                            ? Literal.create(fromPath.get(field.name()), field.dataType())
                            : new BoundReference(
                                stored.fieldIndex(field.name()), field.dataType(), true))
                .toList()));
  }

  /** Runs a step, and reports a file that was cleaned after its listing as lost history. */
  private <T> T orCleaned(IOSupplier<T> step) {
    try {
      return step.get();
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (Failures.find(e, FileNotFoundException.class).isPresent()) {
        throw new LostHistoryException(
            table.getBasePath().toString(),
            since,
            "the cleaner has deleted a file (%s)".formatted(Failures.describe(e)));
      }
      throw new HoodieException("Cannot read the changes of " + table.getBasePath(), e);
    }
  }
}
