package io.giveway.utilities.internal.source.file;

import com.fasterxml.jackson.annotation.JsonInclude;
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
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Which files have been read: the listed ones, and as a rule all up to a modification time.
 *
 * @param greatest the newest modification time read, which is stock's checkpoint
 * @param floor every file up to this time has been read, unless it has arrived since
 * @param recent the modification time of each later one, by a digest of its path, time and length
 * @param older the files up to the floor that the folder had; null if that is not known
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record FilePosition(long greatest, long floor, Map<String, Long> recent, @Nullable Older older) {
  /** Keeps a commit's metadata small. */
  private static final int MAX_LISTED = 20_000;

  /** The letters of a short digest. */
  private static final int SHORT = 10;

  /**
   * The old files of a folder.
   *
   * @param folder a digest of its path
   * @param digests the short one of each, joined; empty text if there are too many
   */
  record Older(String folder, int count, String digests) {}

  /**
   * The list of files is ignored if stock Hudi or a flag has moved the checkpoint since it was
   * stored.
   */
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

  /** Those of a folder's files that have not been read. */
  List<FileStatus> unread(Path folder, List<FileStatus> files) {
    Optional<Set<String>> known =
        older(folder)
            .filter(old -> old.digests().length() == old.count() * SHORT)
            .map(
                old ->
                    IntStream.range(0, old.count())
                        .mapToObj(i -> old.digests().substring(i * SHORT, (i + 1) * SHORT))
                        .collect(Collectors.toSet()));
    return files.stream()
        .filter(
            file ->
                file.getModificationTime() > floor
                    ? !recent.containsKey(digest(file))
                    : known
                        .filter(read -> !read.contains(digest(file).substring(0, SHORT)))
                        .isPresent())
        .toList();
  }

  /** How many files have arrived below the floor, if the old ones are too many to tell which. */
  long passedOver(Path folder, List<FileStatus> files) {
    return older(folder)
        .filter(old -> old.digests().isEmpty() && old.count() > 0)
        .map(
            old ->
                Math.max(
                    0,
                    files.stream().filter(file -> file.getModificationTime() <= floor).count()
                        - old.count()))
        .orElse(0L);
  }

  /** The position after the first {@code count} of the unread files, which are sorted by time. */
  FilePosition after(
      Path folder, List<FileStatus> files, List<FileStatus> fresh, int count, Duration lookBack) {
    Map<String, Long> all = new TreeMap<>(recent);
    fresh.subList(0, count).forEach(file -> all.put(digest(file), file.getModificationTime()));
    long newest = Math.max(greatest, fresh.get(count - 1).getModificationTime());
    // A file dated in the future must not hide the ones that come before that time.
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
            : old.stream()
                .map(file -> digest(file).substring(0, SHORT))
                .collect(Collectors.joining());
    return new FilePosition(
        newest, next, all, new Older(digest(folder.toUri().getPath()), old.size(), digests));
  }

  Position position() {
    return new Position(Optional.of(Long.toString(greatest)), Json.versioned(this).toString());
  }

  /** The files of a folder that has moved are not new. */
  private Optional<Older> older(Path folder) {
    return Optional.ofNullable(older)
        .filter(old -> old.folder().equals(digest(folder.toUri().getPath())));
  }

  private static String digest(FileStatus file) {
    return digest(
        file.getPath().toUri().getPath()
            + "\n"
            + file.getModificationTime()
            + "\n"
            + file.getLen());
  }

  private static String digest(String text) {
    return DigestUtils.sha256Hex(text).substring(0, 20);
  }
}
