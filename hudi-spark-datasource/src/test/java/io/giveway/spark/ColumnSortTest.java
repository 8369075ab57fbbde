package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.rewrite.SparkRewrite;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Leftovers;
import io.giveway.testing.Rounds;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Groups that are sorted by column, against Hudi's own rewrite of a copy of the table. */
class ColumnSortTest extends TableTestBase {
  private static final String SORT = "hoodie.clustering.plan.strategy.sort.columns";
  private static final String FILE = "_hoodie_file_name";
  private static final String TARGET = "hoodie.clustering.plan.strategy.target.file.max.bytes";
  private static final String[] RICH = {
    "if(id % 7 = 0, null, named_struct('city', if(id % 5 = 0, null, md5(string(id % 50))), 'zip', id)) AS home",
    "if(id % 11 = 0, double('NaN'), id / 3d) AS score",
    "cast(id / 7 AS decimal(30, 2)) AS price",
    "timestamp_seconds(id) AS at",
  };

  @BeforeEach
  void useTheMetadataTable() {
    table
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.copyonwrite.insert.split.size", "1000");
  }

  @Test
  void writesWhatHudiWritesFromFilesOfBothItsWriters() throws IOException {
    table.with(SORT, "home.city,score,id").with("hoodie.index.type", "BLOOM");
    write("bulk_insert", rows(0, 1500, RICH));
    // The key may be null from here on, and the files are Avro's.
    write("upsert", rows(1500, 3000, RICH).withColumn("id", functions.expr("nullif(id, -1)")));
    TestTable copy = copy();
    assertThat(cluster(table)).isTrue();
    assertThat(cluster(copy)).isFalse();

    assertThat(inOrder(table)).hasSize(3000).isEqualTo(inOrder(copy));
    assertThat(all(table).where("NOT endswith(input_file_name(), " + FILE + ")").count()).isZero();
    assertThat(stats(table))
        .singleElement()
        .usingRecursiveComparison()
        .ignoringFields("fileId", "path", "totalWriteBytes", "fileSizeInBytes", "runtimeStats")
        .isEqualTo(stats(copy).get(0));
    HoodieWriteStat stat = stats(table).get(0);
    assertThat(new File(table.path(), stat.getPath())).hasSize(stat.getFileSizeInBytes());
    assertThat(all(table).where("ts = 1 AND id BETWEEN 10 AND 19").count()).isEqualTo(10);

    // The index finds each key by the new file's range and filter.
    write("upsert", rows(0, 3000, RICH).withColumn("ts", functions.lit(2L)));
    assertThat(all(table).groupBy("ts").count().collectAsList())
        .containsExactly(RowFactory.create(2L, 3000L));
    assertThat(Leftovers.in(table.path(), Sessions.hadoop(spark))).isEmpty();
  }

  @Test
  void keepsTheTargetSizeAndTheIndexesInATask() throws IOException {
    String[] lists = {
      "sequence(0, int(id % 4)) AS list",
      "if(id % 3 = 0, null, map(string(id), array(sha2(string(id), 512)))) AS map"
    };
    table
        .with(SORT, "val")
        .with("hoodie.metadata.global.record.level.index.enable", "true")
        .with("hoodie.metadata.global.record.level.index.min.filegroup.count", "1")
        .with("hoodie.metadata.global.record.level.index.max.filegroup.count", "1")
        .with("hoodie.index.type", "GLOBAL_RECORD_LEVEL_INDEX")
        .with("hoodie.parquet.compression.codec", "gzip");
    write("insert", rows(0, 2000, lists));
    List<Row> before = all(table).drop(FILE).orderBy("val").collectAsList();
    // Without compression the files come out larger than the plan expects.
    table
        .with(TARGET, "100000")
        .with("hoodie.parquet.block.size", "20000")
        .with("hoodie.parquet.compression.codec", "uncompressed")
        .with(TableOptions.DRIVER_BYTES.key(), "1");
    assertThat(cluster(table)).isTrue();

    assertThat(all(table).drop(FILE).orderBy("val").collectAsList()).isEqualTo(before);
    List<HoodieWriteStat> files = stats(table);
    assertThat(files)
        .hasSizeBetween(4, 12)
        .allSatisfy(file -> assertThat(file.getFileSizeInBytes()).isLessThan(130_000));
    assertThat(
            files.stream()
                .flatMap(
                    file ->
                        spark
                            .read()
                            .parquet(table.path() + "/" + file.getPath())
                            .select("val")
                            .collectAsList()
                            .stream())
                .map(row -> row.getString(0))
                .toList())
        .hasSize(2000)
        .isSorted();
    write("upsert", rows(0, 2000, lists).withColumn("ts", functions.lit(2L)));
    assertThat(all(table).groupBy("ts").count().collectAsList())
        .containsExactly(RowFactory.create(2L, 2000L));
  }

  @Test
  @Tag("smoke")
  void leavesOnlyTheGroupWithLogFilesToHudi() {
    table.with(TestTable.TYPE, MOR).with(Options.PLANS_PER_ROUND.key(), "1").loaded().upsert(1);
    assertThat(cluster(table)).isFalse();
    table.assertSound();
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsOnly(1);
  }

  @Test
  void leavesFilesOfAnOlderTypeToHudi() {
    // In a plan, which goes by size, the older file is neither first nor last.
    write("insert", rows(0, 300, "float(id) AS wide"));
    write("insert", rows(300, 1500, "double(id) AS wide"));
    write("insert", rows(1500, 1510, "double(id) AS wide"));
    assertThat(cluster(table)).isFalse();
    assertThat(all(table).where("wide = id").count()).isEqualTo(1510);
  }

  @Test
  void aColumnThatWasDroppedAndAddedAgainStaysEmpty() {
    table
        .with("hoodie.schema.on.read.enable", "true")
        .with("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true");
    write("insert", rows(0, 1500));
    SparkSession sql = spark.newSession();
    table.options().forEach((key, value) -> sql.conf().set(key, value));
    sql.sql("CREATE TABLE readded USING hudi LOCATION '" + table.path() + "'");
    try {
      sql.sql("ALTER TABLE readded ADD COLUMNS (note STRING)");
      write("upsert", rows(0, 1500, "nullif(string(id), '') AS note"));
      sql.sql("ALTER TABLE readded DROP COLUMN note");
      sql.sql("ALTER TABLE readded ADD COLUMNS (note STRING)");
      cluster(table);
      sql.sql("REFRESH TABLE readded");
      assertThat(sql.sql("SELECT count(*), count(note) FROM readded").first())
          .isEqualTo(RowFactory.create(1500L, 0L));
    } finally {
      sql.sql("DROP TABLE readded");
    }
  }

  private Dataset<Row> rows(long from, long to, String... more) {
    return spark
        .range(from, to, 1, 2)
        .selectExpr(
            Stream.concat(
                    Stream.of("id", "'a' AS part", "md5(string(id)) AS val", "1L AS ts"),
                    Stream.of(more))
                .toArray(String[]::new));
  }

  private void write(String operation, Dataset<Row> rows) {
    rows.write()
        .format("hudi")
        .options(table.options())
        .option(TestTable.OPERATION, operation)
        .mode(SaveMode.Append)
        .save(table.path());
  }

  /** A copy of the table, which leaves all groups to Hudi. */
  private TestTable copy() throws IOException {
    TestTable copy = new TestTable(folder.resolve("copy"));
    FileUtils.copyDirectory(new File(table.path()), new File(copy.path()));
    table.options().forEach(copy::with);
    return copy.with(Options.COLUMN_SORT_BYTES.key(), "0");
  }

  /** Commits one plan, and returns whether it was sorted by column. */
  private static boolean cluster(TestTable table) {
    GuardedTable guarded = table.guarded(Map.of());
    List<SparkRewrite> rewrites = new ArrayList<>();
    PlanRunner runner =
        PlanRunner.inWriter(
            guarded,
            plan -> {
              rewrites.add(new SparkRewrite(guarded, plan));
              return rewrites.get(0);
            });
    List<String> plans = Rounds.schedule(guarded);
    assertThat(plans).hasSize(1);
    assertKind(runner.run(plans.get(0)), PlanOutcome.Kind.COMMITTED);
    return rewrites.get(0).sortedByColumn();
  }

  private Dataset<Row> all(TestTable of) {
    return spark.read().format("hudi").load(of.path());
  }

  private List<Row> inOrder(TestTable of) {
    return all(of).drop(FILE).collectAsList();
  }

  private static List<HoodieWriteStat> stats(TestTable of) {
    Timeline now = of.guarded().timeline();
    return now.metadata(now.completed().get(now.completed().size() - 1)).getWriteStats();
  }
}
