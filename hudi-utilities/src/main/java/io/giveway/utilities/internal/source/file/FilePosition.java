package io.giveway.utilities.internal.source.file;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.source.Position;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Records which files have been read: the listed files and, as a rule, all files up to a time.
 *
 * @param greatest the newest modification time read, which is stock Hudi's checkpoint
 * @param floor every file modified up to this time has been read, unless it arrived later
 * @param recent the modification time of each file read above the floor, keyed by a digest of the
 *     file's path, time and length
 * @param older the folder's files up to the floor; null if unknown
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record FilePosition(long greatest, long floor, Map<String, Long> recent, @Nullable Older older) {
  /** Keeps a commit's metadata small. */
  private static final int MAX_LISTED = 20_000;

  private static final int SHORT_DIGEST = 10;

  /**
   * The old files of a folder.
   *
   * @param folder a digest of the folder's path
   * @param digests the files' short digests, concatenated; "" if there are too many files
   */
  record Older(String folder, int count, String digests) {}

  /** Parses a position. Ignores the file list if stock Hudi or a flag has moved the checkpoint. */
  static FilePosition of(Position position) {
    if (position.checkpoint().isEmpty()) {
      return new FilePosition(Long.MIN_VALUE, Long.MIN_VALUE, Map.of(), null);
    }
    String checkpoint = position.checkpoint().get();
    if (!checkpoint.matches("\\d{1,18}|" + Long.MIN_VALUE)) {
      throw new GivewayException(
          "The checkpoint is '%s', but a file source needs a modification time in epoch milliseconds. Give one with --checkpoint; 0 reads all files."
              .formatted(checkpoint));
    }
    long time = Long.parseLong(checkpoint);
    return Optional.of(position.detail())
        .filter(text -> !text.isEmpty())
        .map(text -> Json.checked(Json.parse(text), FilePosition.class, "The list of files read"))
        .filter(stored -> Long.toString(stored.greatest()).equals(checkpoint))
        .orElse(new FilePosition(time, time, Map.of(), null));
  }

  List<FileStatus> unread(Path folder, List<FileStatus> files) {
    Optional<Set<String>> known =
        older(folder)
            .filter(old -> old.digests().length() == old.count() * SHORT_DIGEST)
            .map(old -> Sets.newHashSet(Splitter.fixedLength(SHORT_DIGEST).split(old.digests())));
    return files.stream()
        .filter(
            file ->
                file.getModificationTime() > floor
                    ? !recent.containsKey(digest(file))
                    : known.isPresent() && !known.get().contains(shortDigest(file)))
        .toList();
  }

  /** Counts files that arrived late, below the floor, when there are too many to identify them. */
  long passedOver(Path folder, List<FileStatus> files) {
    long belowFloor = files.stream().filter(file -> file.getModificationTime() <= floor).count();
    return older(folder)
        .filter(old -> old.digests().isEmpty() && old.count() > 0)
        .map(old -> Math.max(0, belowFloor - old.count()))
        .orElse(0L);
  }

  /**
   * Returns the position after the first {@code count} of {@code fresh}, which is sorted by time.
   */
  FilePosition after(
      Path folder, List<FileStatus> files, List<FileStatus> fresh, int count, Duration lookBack) {
    Map<String, Long> all = new TreeMap<>(recent);
    fresh.subList(0, count).forEach(file -> all.put(digest(file), file.getModificationTime()));
    long newest = Math.max(greatest, fresh.get(count - 1).getModificationTime());
    // A file dated in the future must not hide the files that arrive before that date.
    long now = System.currentTimeMillis();
    long wanted = Math.min(newest, now) - lookBack.toMillis() - 1;
    long crowded =
        all.values().stream()
            .sorted(Comparator.reverseOrder())
            .skip(MAX_LISTED)
            .findFirst()
            .map(time -> Math.min(time, now) - 1)
            .orElse(wanted);
    long unread =
        count < fresh.size() ? fresh.get(count).getModificationTime() - 1 : Long.MAX_VALUE;
    long next = Math.max(floor, Math.min(unread, Math.max(wanted, crowded)));
    all.values().removeIf(time -> time <= next);
    Set<FileStatus> waiting = Set.copyOf(fresh.subList(count, fresh.size()));
    List<FileStatus> old =
        files.stream()
            .filter(file -> file.getModificationTime() <= next && !waiting.contains(file))
            .toList();
    String digests =
        old.size() > MAX_LISTED
            ? ""
            : old.stream().map(FilePosition::shortDigest).collect(Collectors.joining());
    return new FilePosition(
        newest, next, all, new Older(digest(folder.toUri().getPath()), old.size(), digests));
  }

  Position position() {
    return new Position(Optional.of(Long.toString(greatest)), Json.versioned(this).toString());
  }

  /** Returns empty if the folder has moved, so that its old files are not treated as new. */
  private Optional<Older> older(Path folder) {
    return Optional.ofNullable(older)
        .filter(old -> old.folder().equals(digest(folder.toUri().getPath())));
  }

  private static String shortDigest(FileStatus file) {
    return digest(file).substring(0, SHORT_DIGEST);
  }

  private static String digest(FileStatus file) {
    String path = file.getPath().toUri().getPath();
    return digest(path + "\n" + file.getModificationTime() + "\n" + file.getLen());
  }

  private static String digest(String text) {
    return DigestUtils.sha256Hex(text).substring(0, 20);
  }
}
