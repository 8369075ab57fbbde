package io.giveway.parquet.internal.sort;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.table.internal.files.StorageFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares the order with Spark's, for each type. */
@Tag("slow")
class RowOrderTest {
  private static final Map<String, String> COLUMNS =
      Map.of(
          "text",
              "element_at(array('', 'a', 'a\\u0000', 'abcdefgh', 'abcdefghi', 'abcdefgha', '\\u00e9', '\\uffee', '\\U0001F600'), int(pmod(R, 9)) + 1)",
          "real",
              "element_at(array(double('NaN'), -0.0d, 0.0d, -1.5d, 2d, double('-inf'), double('inf')), int(pmod(R, 7)) + 1)",
          "single",
              "element_at(array(float('NaN'), float('-0.0'), 0.0f, -1.5f, -2f), int(pmod(R, 5)) + 1)",
          "whole", "if(R % 5 = 0, -9223372036854775807L - 1, R)",
          "small", "int(R % 9)",
          "flag", "R > 0",
          "money", "cast(R % 300 / 7 AS decimal(30, 2))",
          "cents", "cast(R % 300 / 7 AS decimal(8, 2))",
          "bytes", "unhex(hex(R % 40))",
          "outer", "named_struct('inner', if(R % 3 = 0, null, date_from_unix_date(int(R % 20))))");

  @Test
  void isSparks(@TempDir Path folder) throws IOException {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .getOrCreate()) {
      compare(spark, folder);
    }
  }

  private static void compare(SparkSession spark, Path folder) throws IOException {
    List<String> fields = new ArrayList<>(List.of("int(id) AS id"));
    COLUMNS.forEach(
        (name, value) ->
            fields.add(
                "if(pmod(hash(id, '%s'), 8) = 0, null, %s) AS `%s`"
                    .formatted(name, value.replace("R", "xxhash64(id, '" + name + "')"), name)));
    String written = folder.resolve("rows").toString();
    spark.range(0, 500, 1, 1).selectExpr(fields.toArray(String[]::new)).write().parquet(written);
    Dataset<Row> rows = spark.read().parquet(written);
    String path = rows.inputFiles()[0];
    HoodieStorage storage =
        HoodieStorageUtils.getStorage(
            path, HadoopFSUtils.getStorageConf(spark.sparkContext().hadoopConfiguration()));
    try (ColumnFile file =
        new ColumnFile(
            new StorageFile(storage, new StoragePath(path)),
            storage.getPathInfo(new StoragePath(path)).getLength())) {
      for (String name : COLUMNS.keySet()) {
        String first = name.equals("outer") ? "Outer.inner" : name;
        List<Column> keys =
            List.of(
                file.read(RowOrder.find(file.schema(), first)),
                file.read(RowOrder.find(file.schema(), "real")));
        assertThat(RowOrder.of(keys, 500))
            .as(first)
            .containsExactly(
                rows.sortWithinPartitions(first, "real", "id").collectAsList().stream()
                    .mapToInt(row -> row.getInt(0))
                    .toArray());
      }
    }
  }
}
