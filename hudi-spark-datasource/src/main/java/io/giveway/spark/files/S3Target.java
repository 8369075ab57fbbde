package io.giveway.spark.files;

import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.util.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;

/** Buffers one stream's bytes in local files, and uploads them as parts of a multipart upload. */
final class S3Target implements RecoverableStream.Target {
  private static final int MAX_UPLOADS = 4;

  private final S3Writer s3;
  private final FileState start;
  private final List<String> uploaded;
  private final Deque<CompletableFuture<String>> uploading = new ArrayDeque<>();
  private PartFile part;

  S3Target(S3Writer s3, FileState start) throws IOException {
    this.s3 = s3;
    this.start = start;
    this.uploaded = new ArrayList<>(start.upload().parts());
    this.part = s3.downloadTail(start);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    int done = 0;
    while (done < length) {
      int number = uploaded.size() + uploading.size() + 1;
      long room = s3.sizes.of(number) - part.length();
      if (number == s3.sizes.lastNumber() && room < length - done) {
        throw new IOException(
            "%s would exceed S3's limit of %d parts. Commit it from its last state, and open another file."
                .formatted(start.path(), number));
      }
      int count = (int) Math.max(0, Math.min(room, length - done));
      part.write(bytes, offset + done, count);
      done += count;
      if (count >= room && number < s3.sizes.lastNumber()) {
        upload(number);
      }
    }
  }

  @Override
  public FileState persist(FileState state) throws IOException {
    FileState.Tail tail = part.length() == 0 ? null : s3.uploadTail(state, part);
    awaitUploads(0);
    return state.with(new FileState.Upload(start.upload().id(), List.copyOf(uploaded), tail));
  }

  /**
   * Keeps the multipart upload, since a state may need it. Waits for the parts in flight, which
   * must not arrive after another stream has resumed the file.
   */
  @Override
  public void close() throws IOException {
    part.release();
    uploading.forEach(upload -> upload.exceptionally(unneeded -> "").join());
  }

  private void upload(int number) throws IOException {
    awaitUploads(MAX_UPLOADS - 1);
    PartFile full = part;
    InputStream content = full.read();
    part = s3.newPart();
    full.retain();
    uploading.add(
        CompletableFuture.supplyAsync(
            () -> {
              try (Closeable reference = full::release) {
                return s3.uploadPart(start, number, content, full.length());
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            Registry.shared(
                S3Target.class,
                () -> Executors.newCachedThreadPool(Threads.daemons("giveway-upload")))));
    full.release();
  }

  private void awaitUploads(int maxInFlight) throws IOException {
    try {
      while (uploading.size() > maxInFlight) {
        uploaded.add(uploading.element().get());
        uploading.remove();
      }
    } catch (ExecutionException e) {
      Throwable cause =
          e.getCause() instanceof UncheckedIOException io ? io.getCause() : e.getCause();
      throw new IOException(
          "Part %d of %s could not be uploaded: %s"
              .formatted(uploaded.size() + 1, start.path(), cause),
          cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while uploading " + start.path());
    }
  }
}
