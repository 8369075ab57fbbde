package io.giveway.spark.files;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.config.FileOptions;
import io.giveway.spark.internal.shim.S3Uploads;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.S3Objects;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.S3AEncryptionMethods;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.slf4j.LoggerFactory;

/** Writes a multipart upload to S3. A tail that is too short for a part is a hidden object. */
final class S3Writer extends BaseWriter {
  private static final int MAX_TRIES = 3;

  final PartSizes sizes;
  private final S3AFileSystem s3;
  private final S3Uploads uploads;
  private final java.nio.file.Path scratch;

  S3Writer(S3AFileSystem s3, Path folder, PartSizes sizes) {
    super(s3, folder);
    this.s3 = s3;
    this.uploads = new S3Uploads(s3);
    this.sizes = sizes;
    this.scratch =
        java.nio.file.Path.of(
            s3.getConf()
                .get("fs.s3a.buffer.dir", System.getProperty("java.io.tmpdir"))
                .split(",", 2)[0]
                .strip());
  }

  static BaseWriter on(FileSystem fs, Path folder, Configuration hadoop) {
    if (!(fs instanceof S3AFileSystem s3)) {
      throw new GivewayException(
          "%s is not handled by Hadoop's S3A file system. Use an s3a:// path.".formatted(folder));
    }
    if (s3.getS3EncryptionAlgorithm() == S3AEncryptionMethods.CSE_KMS) {
      throw new GivewayException(
          "Option fs.s3a.encryption.algorithm is CSE-KMS, with which another process cannot resume an upload. Use server-side encryption for "
              + folder);
    }
    return new S3Writer(
        s3,
        folder,
        PartSizes.from(
            Settings.of(hadoop.getValByRegex("^hoodie\\.giveway\\.")).get(FileOptions.PART_SIZE)));
  }

  @Override
  FileState create(FileState empty) throws IOException {
    return empty.with(
        new FileState.Upload(uploads.begin(s3.pathToKey(empty.path())), List.of(), null));
  }

  @Override
  RecoverableStream.Target resume(FileState state) throws IOException {
    if (state.length() > 0
        && !uploadsUnder(state.path().getParent()).containsKey(state.upload().id())) {
      throw aborted(state);
    }
    return new S3Target(this, state);
  }

  @Override
  void publish(FileState state, Others others) throws IOException {
    String key = s3.pathToKey(state.path());
    if (state.length() == 0) {
      uploads.put(key, new ByteArrayInputStream(new byte[0]), 0);
      return;
    }
    // The tail takes the next part number, as directory buckets require. Committing an abandoned
    // state must not overwrite the part with that number of the stream that continued the file.
    if (state.upload().findTail().isPresent() && hasLostParts(state)) { // guard: lost-parts
      throw mismatch(state, "its upload");
    }
    SortedMap<Integer, String> parts = new TreeMap<>();
    state.upload().parts().forEach(tag -> parts.put(parts.size() + 1, tag));
    PartFile tail = downloadTail(state);
    try {
      // Retry, since an abandoned stream may still upload a part that overwrites the tail.
      int number = parts.size() + 1;
      for (int tries = 0; tries < MAX_TRIES; tries++) {
        if (tail.length() > 0) { // guard: short-tail
          parts.put(number, uploadPart(state, number, tail.read(), tail.length()));
        }
        if (uploads.complete(key, state.upload().id(), parts, state.length())) {
          return;
        }
      }
      throw mismatch(state, "its upload");
    } catch (FileNotFoundException e) {
      throw aborted(state);
    } finally {
      tail.release();
    }
  }

  @Override
  void deleteHiddenData(FileState state) throws IOException {
    if (state.length() == 0) {
      abort(s3.pathToKey(state.path()), state.upload().id());
    }
    fs.delete(state.hidden(), true);
  }

  @Override
  public void release(FileState state) throws IOException {
    Optional<FileState.Tail> tail = state.upload().findTail();
    if (tail.isPresent()) {
      fs.delete(child(state.hidden(), tail.get().name()), false);
    }
  }

  @Override
  public void discardUnknown(String namePrefix, Collection<FileState> retained) throws IOException {
    super.discardUnknown(namePrefix, retained);
    Set<String> known = new HashSet<>();
    for (FileState state : retained) {
      known.add(state.upload().id());
      state.upload().findTail().ifPresent(tail -> known.add(tail.name()));
    }
    for (Path tails :
        retained.stream()
            .map(FileState::hidden)
            .filter(hidden -> hidden.getName().startsWith(namePrefix))
            .distinct()
            .toList()) {
      for (Path tail : list(tails)) {
        if (!known.contains(tail.getName())) {
          fs.delete(tail, false);
        }
      }
    }
    for (Map.Entry<String, String> upload : uploadsUnder(folder).entrySet()) {
      String key = upload.getValue();
      if (key.startsWith(namePrefix, key.lastIndexOf('/') + 1)
          && !known.contains(upload.getKey())) {
        abort(key, upload.getKey());
      }
    }
  }

  PartFile newPart() throws IOException {
    return new PartFile(scratch);
  }

  /** Uploads a part, and returns its ETag. */
  String uploadPart(FileState state, int number, InputStream content, long length)
      throws IOException {
    try {
      return uploads.putPart(
          s3.pathToKey(state.path()), state.upload().id(), number, content, length);
    } catch (FileNotFoundException e) {
      throw aborted(state);
    }
  }

  /** Uploads the tail as a new object, so that the tail of another state is never overwritten. */
  FileState.Tail uploadTail(FileState state, PartFile part) throws IOException {
    String name = "tail-" + UUID.randomUUID();
    uploads.put(s3.pathToKey(child(state.hidden(), name)), part.read(), part.length());
    return new FileState.Tail(name, part.length(), part.crc());
  }

  /** Returns a new part that begins with the state's tail, if there is one. */
  PartFile downloadTail(FileState state) throws IOException {
    PartFile part = newPart();
    Optional<FileState.Tail> tail = state.upload().findTail();
    if (tail.isEmpty()) {
      return part;
    }
    Path object = child(state.hidden(), tail.get().name());
    try (InputStream in = fs.open(object)) {
      byte[] buffer = new byte[1 << 16];
      for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
        part.write(buffer, 0, read);
      }
      if (part.length() != tail.get().length() || part.crc() != tail.get().crc32c()) {
        throw mismatch(state, object);
      }
      part.retain();
      return part;
    } catch (FileNotFoundException e) {
      throw gone(state, "its tail " + object + " was deleted");
    } finally {
      part.release();
    }
  }

  /** Also returns false if S3 does not say. Completing the upload then detects a lost part. */
  private boolean hasLostParts(FileState state) throws IOException {
    // Some S3-compatible stores list no parts for an upload that has ended.
    return !state.upload().parts().isEmpty()
        && S3Objects.of(s3)
            .parts(state.path(), state.upload().id())
            .filter(stored -> !stored.isEmpty())
            .filter(stored -> !unquoted(stored).containsAll(unquoted(state.upload().parts())))
            .isPresent();
  }

  private static Set<String> unquoted(List<String> etags) {
    return etags.stream().map(etag -> StringUtils.strip(etag, "\"")).collect(Collectors.toSet());
  }

  private Map<String, String> uploadsUnder(Path parent) throws IOException {
    return uploads.pending(parent.isRoot() ? "" : s3.pathToKey(parent) + "/");
  }

  private void abort(String key, String upload) throws IOException {
    try {
      s3.getWriteOperationHelper().abortMultipartCommit(key, upload);
    } catch (FileNotFoundException ended) {
      LoggerFactory.getLogger(S3Writer.class)
          .debug("The upload of {} has already ended", key, ended);
    }
  }

  private static IOException aborted(FileState state) {
    return gone(
        state,
        "its multipart upload was aborted, perhaps by a lifecycle rule of the bucket, which must allow more time than a file stays open");
  }
}
