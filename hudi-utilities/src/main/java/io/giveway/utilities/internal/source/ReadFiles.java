package io.giveway.utilities.internal.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Json;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.fs.FileStatus;

/**
 * Which files have been read: all up to a modification time, and the listed ones after it.
 *
 * @param recent the modification time of each, by a digest of its path, time and length
 */
record ReadFiles(long greatest, long floor, Map<String, Long> recent) {
  /** Keeps a commit's metadata small, by a shorter look-back if need be. */
  private static final int MOST_RECENT = 20_000;

  /** The list counts only beside the checkpoint that it was stored with. */
  static ReadFiles of(Position position) {
    if (position.checkpoint().isEmpty()) {
      return new ReadFiles(Long.MIN_VALUE, Long.MIN_VALUE, Map.of());
    }
    String checkpoint = position.checkpoint().get();
    if (!checkpoint.matches("\\d{1,18}|" + Long.MIN_VALUE)) {
      throw new GivewayException(
          "The checkpoint is '%s', but a file source needs a modification time in epoch milliseconds. Give one with --checkpoint; 0 reads all files."
              .formatted(checkpoint));
    }
    long time = Long.parseLong(checkpoint);
    JsonNode json =
        position.files().isEmpty()
            ? Json.object()
            : Json.checked(Json.parse(position.files()), "The list of files read");
    return json.path("greatest").asText().equals(checkpoint)
        ? new ReadFiles(time, json.path("floor").asLong(), Json.numbers(json.path("recent")))
        : new ReadFiles(time, time, Map.of());
  }

  boolean has(FileStatus file) {
    return file.getModificationTime() <= floor || recent.containsKey(digest(file));
  }

  /** After the first of the new files, which are in the order of their times, have been read. */
  ReadFiles after(List<FileStatus> fresh, int count, Duration lookBack) {
    Map<String, Long> all = new TreeMap<>(recent);
    fresh.subList(0, count).forEach(file -> all.put(digest(file), file.getModificationTime()));
    long newest = Math.max(greatest, fresh.get(count - 1).getModificationTime());
    // A file dated in the future must not hide the ones that come before that time.
    long now = System.currentTimeMillis();
    long wanted = Math.min(newest, now) - lookBack.toMillis() - 1;
    long crowded =
        all.values().stream()
            .sorted(Comparator.reverseOrder())
            .skip(MOST_RECENT)
            .findFirst()
            .map(time -> Math.min(time, now) - 1)
            .orElse(wanted);
    long unread =
        count < fresh.size() ? fresh.get(count).getModificationTime() - 1 : Long.MAX_VALUE;
    long next = Math.max(floor, Math.min(unread, Math.max(wanted, crowded)));
    all.values().removeIf(time -> time <= next);
    return new ReadFiles(newest, next, all);
  }

  Position position() {
    ObjectNode json = Json.versioned().put("greatest", greatest).put("floor", floor);
    recent.forEach(json.putObject("recent")::put);
    return new Position(Optional.of(Long.toString(greatest)), json.toString());
  }

  private static String digest(FileStatus file) {
    return DigestUtils.sha256Hex(
            file.getPath().toUri().getPath()
                + "\n"
                + file.getModificationTime()
                + "\n"
                + file.getLen())
        .substring(0, 20);
  }
}
