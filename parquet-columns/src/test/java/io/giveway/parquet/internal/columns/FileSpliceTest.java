package io.giveway.parquet.internal.columns;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.DuckDb;
import io.giveway.testing.LocalFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.example.GroupWriteSupport;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares spliced files with files that Parquet's own writer creates from the same rows. */
class FileSpliceTest {
  private static final Configuration HADOOP = new Configuration();
  private static final List<CompressionCodecName> CODECS =
      List.of(
          CompressionCodecName.ZSTD,
          CompressionCodecName.ZSTD,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP,
          CompressionCodecName.UNCOMPRESSED);

  @TempDir Path folder;
  private final List<Group> rows = new ArrayList<>();
  private Random random;
  private RandomRows source;
  private long ids;
  private int files;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("splice.seeds", 25));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void holdsTheRowsAndStatisticsOfAFreshFile(int seed) throws IOException, SQLException {
    random = new Random(seed * 7919L);
    source = new RandomRows(random, seed % 12 == 0 ? 60 : 1 + random.nextInt(8));
    FileLayout layout =
        new FileLayout(
            pick(CODECS),
            1,
            pick(List.of(7, 64, 4096)),
            pick(List.of(200, 1 << 18)),
            pick(List.of(0, 300, 1 << 20)),
            pick(List.of(4000L, 1L << 27)));
    addRows(1 + random.nextInt(600));
    Path file =
        byParquet(
            random.nextInt(4) == 0 ? pick(CODECS) : layout.codec(), pick(List.of(5, 50, 20_000)));
    for (int round = 0; round < 4; round++) {
      file = splice(file, layout, hits(), pick(List.of(0, 0, 30, 100)), pick(List.of(0, 1, 150)));
      Path fresh = byParquet(layout.codec(), 100);
      assertThat(read(file, FilterCompat.NOOP))
          .isEqualTo(rows.stream().map(Group::toString).toList());
      assertStatisticsHold(file);
      long id = random.nextLong(ids);
      assertThat(read(file, FilterCompat.get(FilterApi.gtEq(FilterApi.longColumn("id"), id))))
          .isEqualTo(
              rows.stream().filter(row -> row.getLong(0, 0) >= id).map(Group::toString).toList());
      for (String filter : List.of("true", "id >= %d AND f0 IS NOT NULL".formatted(id))) {
        assertThat(DuckDb.rows(file, filter)).isEqualTo(DuckDb.rows(fresh, filter));
      }
    }
  }

  @Test
  void doesNotGrowInAThousandSplices() throws IOException {
    random = new Random(5);
    source = new RandomRows(random, 8);
    FileLayout layout =
        new FileLayout(CompressionCodecName.ZSTD, 1, 256, 1 << 18, 1 << 20, 1L << 27);
    addRows(2000);
    Path file = byParquet(layout.codec(), 256);
    for (int round = 0; round < 1000; round++) {
      Path old = file;
      file =
          splice(
              old,
              layout,
              random.ints(0, rows.size()).distinct().limit(8).sorted().toArray(),
              50,
              2000 - rows.size() + 4);
      Files.delete(old);
    }
    Path fresh = byParquet(layout.codec(), 256);
    assertThat(read(file, FilterCompat.NOOP)).isEqualTo(read(fresh, FilterCompat.NOOP));
    assertThat(Files.size(file)).isLessThan(Files.size(fresh) * 3 / 2);
    try (ParquetFileReader reader = open(file)) {
      assertThat(reader.getRowGroups()).hasSize(1);
      for (ColumnChunkMetaData chunk : reader.getRowGroups().get(0).getColumns()) {
        assertThat(reader.readOffsetIndex(chunk).getPageCount())
            .isLessThanOrEqualTo(2 * (1 + 2000 / 256) + 1);
      }
    }
  }

  private int[] hits() {
    int from = random.nextInt(rows.size());
    return switch (random.nextInt(5)) {
      case 0 -> new int[0];
      case 1 -> new int[] {pick(List.of(0, rows.size() - 1))};
      case 2 -> IntStream.range(from, Math.min(rows.size(), from + 120)).toArray();
      case 3 -> IntStream.range(0, rows.size()).filter(row -> random.nextInt(10) == 0).toArray();
      default -> IntStream.range(0, rows.size()).toArray();
    };
  }

  private Path splice(Path file, FileLayout layout, int[] hits, int percentDeleted, int added)
      throws IOException {
    GroupWriteSupport.setSchema(source.schema, HADOOP);
    RowShredder<Group> fresh = new RowShredder<>(new GroupWriteSupport(), HADOOP);
    RowEdits.Builder edits = new RowEdits.Builder();
    for (int hit : hits) {
      int now = edits.moved(hit);
      if (random.nextInt(100) < percentDeleted) {
        rows.remove(now);
        edits.delete(hit);
      } else {
        rows.set(now, source.changed(rows.get(now), rows.get(now).getLong(0, 0)));
        fresh.add(rows.get(now));
        edits.replace(hit);
      }
    }
    addRows(rows.isEmpty() ? added + 1 : added).forEach(fresh::add);
    Path next = folder.resolve(files++ + ".parquet");
    try (FileSplice splice = new FileSplice(new LocalFile(file).columns(), source.schema);
        ColumnFileWriter out = new ColumnFileWriter(new LocalFile(next), source.schema, layout)) {
      splice.read(hits);
      splice.writeTo(out, edits.build(), fresh.take(), Map.of());
      out.finish(Map.of());
    }
    return next;
  }

  private List<Group> addRows(int count) {
    List<Group> added = Stream.generate(() -> source.row(ids++)).limit(count).toList();
    rows.addAll(added);
    return added;
  }

  private Path byParquet(CompressionCodecName codec, int pageRows) throws IOException {
    Path file = folder.resolve(files++ + ".parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(file.toUri()))
            .withConf(HADOOP)
            .withType(source.schema)
            .withCompressionCodec(codec)
            .withPageRowCountLimit(pageRows)
            .withDictionaryEncoding(rows.size() > 1000 || random.nextInt(4) > 0)
            .withDictionaryPageSize(rows.size() > 1000 ? 1 << 20 : pick(List.of(200, 1 << 20)))
            .withRowGroupSize(rows.size() > 1000 ? 1L << 27 : pick(List.of(3000L, 1L << 27)))
            .build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    }
    return file;
  }

  private static List<String> read(Path file, FilterCompat.Filter filter) throws IOException {
    List<String> found = new ArrayList<>();
    try (ParquetReader<Group> reader =
        ParquetReader.builder(new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
            .withConf(HADOOP)
            .withFilter(filter)
            .usePageChecksumVerification()
            .build()) {
      for (Group row = reader.read(); row != null; row = reader.read()) {
        found.add(row.toString());
      }
    }
    return found;
  }

  /** Hudi takes a file's column statistics from its footer, and readers skip pages by the index. */
  private void assertStatisticsHold(Path file) throws IOException {
    try (ParquetFileReader reader = open(file)) {
      int first = 0;
      for (BlockMetaData group : reader.getRowGroups()) {
        List<Group> ofGroup = rows.subList(first, first + (int) group.getRowCount());
        first += ofGroup.size();
        for (ColumnChunkMetaData chunk : group.getColumns()) {
          Statistics<?> expected = statistics(ofGroup, chunk);
          if (expected.toString().contains("NaN")) {
            assertThat(chunk.getStatistics().hasNonNullValue()).isFalse();
            continue;
          }
          assertThat(chunk.getStatistics().toString().replace("-0.0,", "0.0,"))
              .as("%s", chunk.getPath())
              .isEqualTo(expected.toString().replace("-0.0,", "0.0,"));
          assertIndexHolds(reader, chunk, ofGroup);
        }
      }
    }
  }

  private static void assertIndexHolds(
      ParquetFileReader reader, ColumnChunkMetaData chunk, List<Group> ofGroup) throws IOException {
    ColumnIndex index = reader.readColumnIndex(chunk);
    OffsetIndex offsets = reader.readOffsetIndex(chunk);
    for (int page = 0; index != null && page < offsets.getPageCount(); page++) {
      Statistics<?> expected =
          statistics(
              ofGroup.subList(
                  (int) offsets.getFirstRowIndex(page),
                  (int) offsets.getLastRowIndex(page, ofGroup.size()) + 1),
              chunk);
      assertThat(index.getNullCounts().get(page)).isEqualTo(expected.getNumNulls());
      assertThat(index.getNullPages().get(page)).isEqualTo(!expected.hasNonNullValue());
      if (expected.hasNonNullValue()) {
        Statistics<?> stored =
            Statistics.getBuilderForReading(chunk.getPrimitiveType())
                .withMin(index.getMinValues().get(page).array())
                .withMax(index.getMaxValues().get(page).array())
                .withNumNulls(0)
                .build();
        Statistics<?> both = stored.copy();
        both.mergeStatistics(expected);
        assertThat(List.of(both.getMinBytes(), both.getMaxBytes()))
            .containsExactly(stored.getMinBytes(), stored.getMaxBytes());
      }
    }
  }

  private static Statistics<?> statistics(List<Group> of, ColumnChunkMetaData chunk) {
    Statistics<?> statistics = Statistics.createStats(chunk.getPrimitiveType());
    of.forEach(row -> observe(row, List.of(chunk.getPath().toArray()), statistics));
    return statistics;
  }

  private static void observe(Group group, List<String> path, Statistics<?> statistics) {
    String field = path.get(0);
    if (group.getFieldRepetitionCount(field) == 0) {
      statistics.incrementNumNulls();
    }
    for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
      if (path.size() > 1) {
        observe(group.getGroup(field, i), path.subList(1, path.size()), statistics);
        continue;
      }
      switch (statistics.type().getPrimitiveTypeName()) {
        case BOOLEAN -> statistics.updateStats(group.getBoolean(field, i));
        case INT32 -> statistics.updateStats(group.getInteger(field, i));
        case INT64 -> statistics.updateStats(group.getLong(field, i));
        case FLOAT -> statistics.updateStats(group.getFloat(field, i));
        case DOUBLE -> statistics.updateStats(group.getDouble(field, i));
        default -> statistics.updateStats(group.getBinary(field, i));
      }
    }
  }

  private static ParquetFileReader open(Path file) throws IOException {
    return ParquetFileReader.open(
        HadoopInputFile.fromPath(new org.apache.hadoop.fs.Path(file.toUri()), HADOOP));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
