package io.giveway.parquet.internal.columns;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.ParquetEncodingException;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;

/** Splits records into columns, using the same write support as Parquet's writer would. */
public final class RowShredder<R> {
  private final WriteSupport<R> support;
  private final WriteSupport.WriteContext context;
  private final List<Leaf> leaves;

  private RecordConsumer consumer;
  private int rows;

  public RowShredder(WriteSupport<R> support, Configuration hadoop) {
    this.support = support;

    this.context = support.init(hadoop);
    this.leaves = context.getSchema().getColumns().stream().map(Leaf::new).toList();
    this.consumer = connect(support, context.getSchema(), leaves);
  }

  public MessageType schema() {
    return context.getSchema();
  }

  /** Returns the footer entries that the write support provides. */
  public Map<String, String> footerKeys() {
    Map<String, String> keys = new HashMap<>(context.getExtraMetaData());
    if (support.getName() != null) {
      keys.put(ParquetWriter.OBJECT_MODEL_NAME_PROP, support.getName());
    }
    keys.putAll(support.finalizeWrite().getExtraMetaData());
    return keys;
  }

  /** Adds a record. If that fails, the columns keep no part of it. */
  public void add(R record) {
    try {
      support.write(record);
      consumer.flush(); // The consumer buffers the nulls of groups.
      for (Leaf leaf : leaves) {
        if (leaf.column.rows() != rows + 1) {
          throw new ParquetEncodingException("A row has no value for " + leaf.column.descriptor);
        }
      }
      rows++;
    } catch (RuntimeException e) {
      leaves.forEach(leaf -> leaf.column.truncate(rows));
      consumer = connect(support, schema(), leaves);
      throw e;
    }
  }

  public int rows() {
    return rows;
  }

  /** The size of the values, without a dictionary or compression. */
  public long plainBytes() {
    long bytes = 0;
    for (Leaf leaf : leaves) {
      bytes += leaf.column.values.size();
    }
    return bytes;
  }

  public long heapBytes() {
    long bytes = 0;
    for (Leaf leaf : leaves) {
      bytes += leaf.column.heapBytes();
    }
    return bytes;
  }

  /** Returns the rows added so far, and continues with empty columns. */
  public List<Column> take() {
    List<Column> columns = leaves.stream().map(leaf -> leaf.column).toList();
    leaves.forEach(leaf -> leaf.column = new Column(leaf.column.descriptor));
    rows = 0;
    return columns;
  }

  private static RecordConsumer connect(
      WriteSupport<?> support, MessageType schema, List<Leaf> leaves) {
    RecordConsumer consumer =
        new ColumnIOFactory().getColumnIO(schema).getRecordWriter(new Store(leaves));
    support.prepareForWrite(consumer);
    return consumer;
  }

  /** Supplies Parquet's record writer with the writer of each column. */
  private static final class Store implements ColumnWriteStore {
    private final Map<ColumnDescriptor, Leaf> leaves = new HashMap<>();

    Store(List<Leaf> leaves) {
      leaves.forEach(leaf -> this.leaves.put(leaf.column.descriptor, leaf));
    }

    @Override
    public ColumnWriter getColumnWriter(ColumnDescriptor column) {
      return Objects.requireNonNull(leaves.get(column));
    }

    @Override
    public void flush() {}

    @Override
    public void endRecord() {}

    @Override
    public long getAllocatedSize() {
      return 0;
    }

    @Override
    public long getBufferedSize() {
      return 0;
    }

    @Override
    public String memUsageString() {
      return "";
    }

    @Override
    public void close() {}
  }

  private static final class Leaf implements ColumnWriter {
    private final byte[] number = new byte[Long.BYTES];
    private Column column;

    Leaf(ColumnDescriptor descriptor) {
      column = new Column(descriptor);
    }

    @Override
    public void write(int value, int repetition, int definition) {
      LittleEndian.putInt(number, 0, value);
      column.addEntry(repetition, definition, column.values.add(number, 0, Integer.BYTES));
    }

    @Override
    public void write(long value, int repetition, int definition) {
      LittleEndian.putInt(number, 0, (int) value);
      LittleEndian.putInt(number, Integer.BYTES, (int) (value >>> Integer.SIZE));
      column.addEntry(repetition, definition, column.values.add(number, 0, Long.BYTES));
    }

    @Override
    public void write(boolean value, int repetition, int definition) {
      number[0] = (byte) (value ? 1 : 0);
      column.addEntry(repetition, definition, column.values.add(number, 0, 1));
    }

    @Override
    public void write(Binary value, int repetition, int definition) {
      byte[] content = value.getBytesUnsafe();
      column.addEntry(repetition, definition, column.values.add(content, 0, content.length));
    }

    @Override
    public void write(float value, int repetition, int definition) {
      write(Float.floatToIntBits(value), repetition, definition);
    }

    @Override
    public void write(double value, int repetition, int definition) {
      write(Double.doubleToLongBits(value), repetition, definition);
    }

    @Override
    public void writeNull(int repetition, int definition) {
      column.addEntry(repetition, definition, Column.NULL);
    }

    @Override
    public void close() {}

    @Override
    public long getBufferedSizeInMemory() {
      return column.heapBytes();
    }
  }
}
