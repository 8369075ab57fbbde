package io.giveway.utilities.internal.format;

import io.giveway.utilities.internal.rows.AvroSchemas;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import io.giveway.utilities.internal.shim.HudiInternals;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.IOException;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.mapred.FsInput;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Turns the Avro records of one schema into typed records. Not thread-safe. */
public final class AvroRecords {
  private final Function<GenericRecord, TypedRow> toRow;

  public AvroRecords(Schema schema) {
    this.toRow = HudiInternals.avroToRow(schema, AvroSchemas.type(schema));
  }

  /** Opens an Avro container file. */
  public static RecordReader open(Path file, Configuration hadoop) throws IOException {
    FsInput input = new FsInput(file, hadoop);
    DataFileReader<GenericRecord> reader = new DataFileReader<>(input, new GenericDatumReader<>());
    AvroRecords records = new AvroRecords(reader.getSchema());
    return new RecordReader() {
      private final String place = file + ", record ";
      private long number;

      @Override
      public @Nullable SourceRecord next() throws IOException {
        if (reader.hasNext()) {
          return records.read(new Origin(place, ++number), reader.next());
        }
        // Avro silently treats a file that ends within a block as a shorter file.
        if (reader.previousSync() != input.length()) {
          throw new IOException("the file is truncated");
        }
        return null;
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }

  public SourceRecord read(Origin origin, GenericRecord avro) {
    return SourceRecord.of(origin, toRow.apply(avro));
  }
}
