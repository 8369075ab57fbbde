package io.giveway.clustering.model;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableVersion;

/**
 * A Hudi table with a real timeline and real file names, whose files hold text. A line is {@code
 * instant key value}. In table version 6 a write appends to its group's log file, as on HDFS.
 */
final class TextTable {
  static final String PARTITION = "p";

  record Line(String instant, int key, String value) {}

  private final GuardedTable table;
  private final Path folder;

  TextTable(GuardedTable table) {
    this.table = table;
    this.folder = Path.of(table.config().getBasePath(), PARTITION);
  }

  List<FileSlice> slices(Timeline view) {
    return table.slices(view, List.of(PARTITION)).values().stream()
        .sorted(Comparator.comparing(FileSlice::getFileId))
        .toList();
  }

  Map<Integer, String> rows(Timeline view, FileSlice slice) {
    return rows(view, files(slice), "9");
  }

  /** What a reader sees: a log's lines count if their write has committed, up to an instant. */
  Map<Integer, String> rows(Timeline view, List<String> files, String upTo) {
    Map<Integer, String> rows = new TreeMap<>();
    for (String file : files) {
      for (Line line : read(file)) {
        if (file.endsWith(".parquet")
            || (view.isCompleted(line.instant()) && line.instant().compareTo(upTo) <= 0)) {
          rows.put(line.key(), line.value());
        }
      }
    }
    return rows;
  }

  static List<String> files(FileSlice slice) {
    return Stream.concat(
            slice.getBaseFile().toJavaOptional().stream().map(HoodieBaseFile::getFileName),
            slice
                .getLogFiles()
                .sorted(HoodieLogFile.getLogFileComparator())
                .map(HoodieLogFile::getFileName))
        .toList();
  }

  HoodieWriteStat writeBase(String instant, String fileId, Map<Integer, String> rows) {
    String name = FSUtils.makeBaseFileName(instant, "0-0-0", fileId, ".parquet");
    mark(instant, name);
    return write(name, instant, fileId, rows);
  }

  HoodieWriteStat writeLog(
      Timeline view, String instant, FileSlice slice, Map<Integer, String> rows) {
    boolean appends =
        view.metaClient().getTableConfig().getTableVersion() == HoodieTableVersion.SIX;
    String name =
        FSUtils.makeLogFileName(
            slice.getFileId(), ".log", appends ? slice.getBaseInstantTime() : instant, 1, "0-0-0");
    if (!appends) {
      mark(instant, name);
    }
    return write(name, instant, slice.getFileId(), rows);
  }

  private void mark(String instant, String name) {
    Path marker =
        folder
            .resolveSibling(".hoodie/.temp")
            .resolve(instant)
            .resolve(PARTITION)
            .resolve(name + ".marker.CREATE");
    append(marker, List.of());
  }

  private HoodieWriteStat write(
      String name, String instant, String fileId, Map<Integer, String> rows) {
    append(
        folder.resolve(name),
        rows.entrySet().stream()
            .map(row -> instant + " " + row.getKey() + " " + row.getValue())
            .toList());
    HoodieWriteStat stat = new HoodieWriteStat();
    stat.setPartitionPath(PARTITION);
    stat.setFileId(fileId);
    stat.setPath(PARTITION + "/" + name);
    return stat;
  }

  private List<Line> read(String name) {
    try {
      return Files.readAllLines(folder.resolve(name)).stream()
          .map(line -> line.split(" "))
          .map(parts -> new Line(parts[0], Integer.parseInt(parts[1]), parts[2]))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void append(Path file, List<String> lines) {
    try {
      Files.createDirectories(file.getParent());
      Files.write(file, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
