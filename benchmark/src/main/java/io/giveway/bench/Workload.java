package io.giveway.bench;

import java.util.List;
import java.util.Locale;

/** The shape of a table of daily partitions, and of the batches that are upserted into it. */
enum Workload {
  /** Updates go to the newest two days, and a few late rows to the others. */
  RECENT(8, 48_000, 12, 16),
  /** Updates go everywhere, for long enough that the cleaner deletes hundreds of files. */
  UNIFORM(8, 48_000, 12, 24),
  /** Many partitions of two small files, over which each round is planned. Updates go to two. */
  WIDE(500, 1000, 2, 40),
  /** Ten times the cold days of {@link #RECENT}. */
  LARGE(62, 48_000, 12, 16),
  /** {@link #RECENT} on the S3 server. */
  RECENT_S3(8, 48_000, 12, 16),
  /** Small batches into two small files, for their storage calls. */
  SMALL(2, 48_000, 1, 30),
  /** Wide rows, until the newest day's file has its full size. Updates go to the newest rows. */
  LONG(2, 48_000, 1, 200),
  /** Two full files of wide rows. Even batches update 1% of them in runs, odd ones at random. */
  BIG(2, 780_000, 1, 6),
  /** Every batch updates the same rows, so that nothing grows but the table's history. */
  STEADY(2, 12_000, 1, 200),
  /** Every odd batch is ten times as large. */
  TENFOLD(2, 48_000, 1, 8),
  /** No batches: one sorted rewrite of small files. */
  CLUSTERING(8, 240_000, 12, 0);

  final int days;
  final int rowsPerDay;
  final int filesPerDay;
  final int batches;

  Workload(int days, int rowsPerDay, int filesPerDay, int batches) {
    this.days = days;
    this.rowsPerDay = rowsPerDay;
    this.filesPerDay = filesPerDay;
    this.batches = batches;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Whether small files are left to clustering. If not, Hudi's options are the defaults. */
  boolean isClustered() {
    return filesPerDay > 1;
  }

  boolean hasWideRows() {
    return this == LONG || this == BIG;
  }

  /** The first batches load classes and compile code. Cleaning starts after ten commits. */
  int warmUp() {
    return this == SMALL ? 10 : 2;
  }

  /** Whether a counting pass samples the heap during a batch, which is slow. */
  boolean watchesHeap(long batch, int of) {
    return this == TENFOLD
        || (this == STEADY && (Window.early(of).has(batch) || Window.late(of).has(batch)));
  }

  /** The passes that the targets need. */
  List<Pass> passes() {
    return switch (this) {
      case SMALL -> List.of(Pass.COUNT);
      case STEADY, TENFOLD -> List.of(Pass.TIME, Pass.COUNT);
      default -> List.of(Pass.TIME);
    };
  }

  /** Returns the default contenders. */
  List<Contender> field() {
    return switch (this) {
      case RECENT, UNIFORM, LARGE -> List.of(Contender.values());
      case RECENT_S3, CLUSTERING ->
          List.of(Contender.GIVEWAY, Contender.HUDI_INLINE, Contender.DELTA, Contender.ICEBERG);
      case SMALL ->
          List.of(
              Contender.GIVEWAY, Contender.HUDI_NO_CLUSTERING, Contender.DELTA, Contender.ICEBERG);
      case LONG, BIG ->
          List.of(
              Contender.GIVEWAY,
              Contender.DELTA,
              Contender.ICEBERG,
              Contender.GIVEWAY_MOR,
              Contender.DELTA_MOR,
              Contender.ICEBERG_MOR);
      case WIDE -> List.of(Contender.GIVEWAY, Contender.GIVEWAY_CATCH_UP);
      case STEADY, TENFOLD -> List.of(Contender.GIVEWAY);
    };
  }
}
