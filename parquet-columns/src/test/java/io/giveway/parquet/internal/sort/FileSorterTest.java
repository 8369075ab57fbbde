package io.giveway.parquet.internal.sort;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.ColumnFileWriter;
import io.giveway.parquet.internal.columns.FileLayout;
import io.giveway.parquet.internal.columns.RowShredder;
import io.giveway.parquet.internal.columns.StoredFile;
import io.giveway.testing.DuckDb;
import io.giveway.testing.LocalFile;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.GroupWriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sorts files, and checks the results with DuckDB. */
class FileSorterTest {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          "message row { required binary id (STRING); optional int32 rank; required binary origin (STRING); }");
  private static final FileLayout LAYOUT =
      new FileLayout(CompressionCodecName.ZSTD, 1, 64, 1 << 18, 0, 1000);

  @TempDir Path folder;
  private final List<Path> written = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sortsAcrossFilesAndLabelsEachRow(boolean isLarge) throws IOException, SQLException {
    SortInput input = new SortInput(List.of(file("a", 0, isLarge), file("b", 1, isLarge)));
    input.label(2, List.of("first", "second"));

    sort(input, new FileSorter.Sizing(2, 1 << 20, 1 << 20), Map.of());

    assertThat(written).hasSize(2);
    assertThat(ranks()).isEqualTo(IntStream.range(0, 1000).boxed().toList());
    for (Path file : written) {
      assertThat(
              DuckDb.rows(
                  file, "origin = if(rank % 2 = 0, 'first', 'second') AND id = 'key' || rank"))
          .hasSize(500);
    }
  }

  @Test
  void fileThatComesOutTooLargeIsWrittenAgainWithFewerRows() throws IOException, SQLException {
    sort(
        new SortInput(List.of(file("a", 0, false), file("b", 1, false))),
        new FileSorter.Sizing(1, 1000, 1500),
        Map.of(2, "same"));

    assertThat(written).hasSizeGreaterThan(2);
    assertThat(ranks()).isEqualTo(IntStream.range(0, 1000).boxed().toList());
    assertThat(DuckDb.rows(written.get(0), "origin <> 'same'")).isEmpty();
  }

  /** Writes a file with all even or all odd ranks, shuffled. */
  private ColumnFile file(String name, int parity, boolean isLarge) throws IOException {
    Configuration hadoop = new Configuration(false);
    GroupWriteSupport.setSchema(SCHEMA, hadoop);
    RowShredder<Group> rows = new RowShredder<>(new GroupWriteSupport(), hadoop);
    IntStream.range(0, 500)
        .map(i -> i * 77 % 500 * 2 + parity)
        .forEach(
            rank ->
                rows.add(
                    new SimpleGroup(SCHEMA)
                        .append("id", "key" + rank)
                        .append("rank", rank)
                        .append("origin", name)));
    LocalFile file = new LocalFile(folder.resolve(name), isLarge);
    try (ColumnFileWriter out = new ColumnFileWriter(file, SCHEMA, LAYOUT)) {
      out.writeRowGroup(rows.take(), 0);
      out.finish(Map.of());
    }
    return file.columns();
  }

  private void sort(SortInput input, FileSorter.Sizing sizing, Map<Integer, String> constants)
      throws IOException {
    new FileSorter(input, List.of("rank"), 0, LAYOUT, sizing)
        .write(
            () -> {
              Path path = folder.resolve(written.size() + ".parquet");
              written.add(path);
              return new FileSorter.Output() {
                @Override
                public StoredFile file() {
                  return new LocalFile(path);
                }

                @Override
                public Map<Integer, String> constants() {
                  return constants;
                }

                @Override
                public void checkCancelled() {}

                @Override
                public void finish(ColumnFileWriter writer, Column keys) throws IOException {
                  writer.finish(Map.of());
                }
              };
            });
  }

  private List<Integer> ranks() throws IOException {
    List<Integer> ranks = new ArrayList<>();
    for (Path path : written) {
      try (ColumnFile file = new LocalFile(path).columns()) {
        Column column = file.read(1);
        IntStream.range(0, column.rows())
            .forEach(row -> ranks.add(column.values().asInt(column.valueOf(row))));
      }
    }
    return ranks;
  }
}
