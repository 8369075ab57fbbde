package io.giveway.utilities;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.table.WriterLog;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** Runs the streamer in this JVM, on a folder of input. */
abstract class StreamerTestBase extends TableTestBase {
  protected final Map<String, String> conf = new HashMap<>(TestTable.SMALL);
  protected Path input;

  @BeforeEach
  final void makeInput() throws IOException {
    input = Files.createDirectories(folder.resolve("input"));
    conf.putAll(
        Map.of(
            "hoodie.streamer.source.dfs.root",
            input.toString(),
            "hoodie.datasource.write.recordkey.field",
            "id",
            "hoodie.copyonwrite.insert.split.size",
            "100"));
  }

  protected final Cli stream(String... flags) {
    return Cli.run(
        Stream.concat(Stream.of("stream"), arguments(flags).stream()).toArray(String[]::new));
  }

  protected final Cli verify(String... flags) {
    return Cli.run(
        Stream.concat(Stream.of("verify"), arguments(flags).stream()).toArray(String[]::new));
  }

  protected final List<String> arguments(String... flags) {
    List<String> arguments = new ArrayList<>(List.of("--target-base-path", table.path()));
    conf.forEach((key, value) -> arguments.addAll(List.of("--hoodie-conf", key + "=" + value)));
    arguments.addAll(List.of(flags));
    return arguments;
  }

  /** Single quotes stand for double ones. */
  protected final Path file(String name, long modified, String... lines) throws IOException {
    Path file = input.resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, Stream.of(lines).map(line -> line.replace('\'', '"')).toList());
    return Files.setLastModifiedTime(file, FileTime.fromMillis(modified));
  }

  protected final void useSchema(String which, String fields) throws IOException {
    String schema = "{'type':'record','name':'r','fields':[" + fields + "]}";
    conf.put(
        "hoodie.streamer.schemaprovider." + which + ".schema.file",
        Files.writeString(folder.resolve(which + ".avsc"), schema.replace('\'', '"')).toString());
  }

  /** The table's rows as stock Hudi reads them, with a bar between their columns. */
  protected final List<String> rows(String... columns) {
    // The jobs set it in the session that they find, and a user's reader does not have it.
    spark.conf().unset("spark.sql.parquet.datetimeRebaseModeInRead");
    return spark
        .read()
        .format("hudi")
        .load(table.path())
        .selectExpr(columns)
        .collectAsList()
        .stream()
        .map(row -> row.mkString("|"))
        .toList();
  }

  protected final List<String> linesIn(String name) {
    return spark.read().textFile(folder.resolve(name).toString()).collectAsList();
  }

  protected final Map<String, String> lastCommit() {
    GuardedTable stored = Sessions.table(spark, table.path());
    return new WriterLog(stored.folder("none"), "none")
        .newestActive(stored.timeline(), metadata -> true)
        .orElseThrow();
  }
}
