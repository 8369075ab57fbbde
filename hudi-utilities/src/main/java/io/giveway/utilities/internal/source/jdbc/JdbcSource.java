package io.giveway.utilities.internal.source.jdbc;

import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Folder;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.shim.RowCache;
import io.giveway.utilities.internal.shim.SparkInternals;
import io.giveway.utilities.internal.shim.TypedRow;
import io.giveway.utilities.internal.source.Position;
import io.giveway.utilities.internal.source.SourceBatch;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import io.giveway.utilities.internal.table.StoredRows;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads a database table: all of it in each batch, or only new rows by a growing column. */
final class JdbcSource implements SourceReader {
  private static final int MAX_HASHES = 10_000;

  private final SparkSession spark;
  private final Settings settings;
  private final String target;
  private final Database database;
  private final String table;
  private final OptionalLong limit;
  private final Duration lookBack;
  private Optional<RowCache> kept = Optional.empty();

  /** The current position, when it was reached, and whether its look-back period is over. */
  private Optional<Position> current = Optional.empty();

  private Instant since = Instant.MAX;
  private boolean settled;

  JdbcSource(SourceFactory.Context context, Database database) {
    this.spark = context.spark();
    this.settings = context.settings();
    this.target = context.table();
    this.database = database;
    this.limit = context.limit();
    this.lookBack = settings.get(StreamerOptions.JDBC_LOOK_BACK);
    this.table =
        database.table(
            StreamerOptions.require(settings, JdbcSourceFactory.TABLE.key(), "the table to read"));
  }

  @Override
  public Optional<SourceBatch> fetch(Position from) {
    close();
    if (!settings.get(JdbcSourceFactory.INCREMENTAL)) {
      return Optional.of(
          batch(
              keep(snapshot(new StructType()).orElseThrow()), new Position(Optional.empty(), "")));
    }
    StructType type =
        JdbcTypes.of(database, table, database.read(spark, table).schema(), new StructType());
    GrowingColumn column = GrowingColumn.of(settings, type);
    String columns = Folder.nameFor(type.catalogString());
    Optional<JdbcPosition> read = JdbcPosition.of(from);
    // An ALTER TABLE changes rows without changing their growing column.
    if (isUpsert()
        && read.map(JdbcPosition::columns)
            .filter(old -> !old.equals(columns))
            .isPresent()) { // guard: jdbc-new-columns
      LoggerFactory.getLogger(JdbcSource.class)
          .warn("{} reads all of {} again, since its columns have changed", target, table);
      return changes(type, column, Optional.empty(), Optional.empty(), false);
    }
    if (!current.equals(Optional.of(from))) {
      current = Optional.of(from);
      since = Instant.now();
      settled = false;
    }
    boolean lastLook = Duration.between(since, Instant.now()).compareTo(lookBack) > 0;
    Optional<Object> start =
        from.checkpoint()
            .map(
                checkpoint ->
                    column.parse(
                        column.field().dataType() instanceof TimestampType
                            ? read.map(JdbcPosition::exact).orElse(checkpoint)
                            : checkpoint));
    Optional<SourceBatch> batch = changes(type, column, start, read, settled);
    settled = lastLook && batch.isEmpty();
    return batch;
  }

  @Override
  public Optional<List<String>> key(Position from) {
    return Optional.of(database.primaryKey(table));
  }

  /**
   * Lets Spark plan the partitions, but avoids its reader, which shifts times by the JVM's zone.
   */
  @Override
  public Optional<Dataset<Row>> snapshot(StructType comparedWith) {
    Dataset<Row> all = database.read(spark, table);
    List<String> queries =
        SparkInternals.jdbcConditions(all).stream()
            .map(
                condition ->
                    "SELECT * FROM " + table + (condition.isEmpty() ? "" : " WHERE " + condition))
            .toList();
    StructType type = JdbcTypes.of(database, table, all.schema(), comparedWith);
    return Optional.of(new JdbcRows(database, queries, List.of(), type).read(spark));
  }

  @Override
  public void close() {
    kept.ifPresent(RowCache::close);
    kept = Optional.empty();
  }

  /** Fetches unread rows. {@code onlyIfGrown} skips the look-back query on an idle table. */
  private Optional<SourceBatch> changes(
      StructType type,
      GrowingColumn column,
      Optional<Object> start,
      Optional<JdbcPosition> read,
      boolean onlyIfGrown) {
    String name = database.ask(connection -> Database.quote(connection, column.field().name()));
    boolean tiesOnly = read.isPresent() && read.get().above() == null;
    boolean withUnset = (start.isEmpty() || isUpsert()) && hasUnset(name);
    Optional<Object> end =
        end(name, column, start)
            .or(
                () ->
                    start.filter(
                        unused -> read.isPresent() && (tiesOnly || withUnset || !onlyIfGrown)));
    if (end.isEmpty()) {
      return Optional.empty();
    }
    // A checkpoint from stock Hudi or from the user means that all rows up to it have been read.
    Optional<Object> floor =
        read.map(JdbcPosition::above)
            .map(above -> Optional.of(above).filter(text -> !text.isEmpty()).map(column::parse))
            .orElse(start);
    String lower =
        (floor.isEmpty() ? "" : " AND " + name + (tiesOnly ? " >= ?" : " > ?"))
            + (withUnset ? " OR " + name + " IS NULL" : "");
    List<Object> bounds =
        Stream.concat(
                Stream.of(column.bound(end.get(), true)),
                floor.map(value -> column.bound(value, !tiesOnly)).stream())
            .toList();
    String sql = "SELECT * FROM " + table + " WHERE " + name + " <= ?" + lower;
    Dataset<Row> rows = keep(new JdbcRows(database, List.of(sql), bounds, type).read(spark));
    Column isUnset = column.column().isNull();
    String unset = withUnset ? digest(rows.where(isUnset)) : null;
    Dataset<Row> fresh = rows;
    if (read.isPresent()) {
      Object last = start.orElseThrow();
      Column isOld = column.isText() ? column.column().eqNullSafe(last) : column.column().leq(last);
      Column unsetChanged = functions.lit(!Objects.equals(unset, read.get().unset()));
      fresh =
          unread(rows.where(functions.not(isUnset)), isOld, read.get())
              .union(rows.where(isUnset.and(unsetChanged)));
    }
    return fresh.isEmpty()
        ? Optional.empty()
        : Optional.of(batch(fresh, position(rows, column, floor, end.get(), unset).position()));
  }

  private boolean isUpsert() {
    return settings.is("hoodie.datasource.write.operation", "upsert");
  }

  /** Whether the column has nulls. Many tables set their modification time only in an update. */
  private boolean hasUnset(String name) {
    String sql = "SELECT 1 FROM " + table + " WHERE " + name + " IS NULL";
    return database.ask(
        connection -> {
          try (PreparedStatement query = database.prepare(connection, sql, List.of())) {
            query.setMaxRows(1);
            return query.executeQuery().next();
          }
        });
  }

  /** Returns the greatest value within the limit. The batch includes all rows with that value. */
  private Optional<Object> end(String name, GrowingColumn column, Optional<Object> start) {
    String rows = " FROM " + table + " WHERE " + name + (start.isEmpty() ? " IS NOT NULL" : " > ?");
    String sql =
        limit.isEmpty()
            ? "SELECT max(" + name + ")" + rows
            : "SELECT " + name + rows + " ORDER BY " + name;
    List<Object> bounds = start.map(value -> column.bound(value, true)).stream().toList();
    Optional<Object> end =
        database.ask(
            connection -> {
              try (PreparedStatement query = database.prepare(connection, sql, bounds)) {
                query.setMaxRows((int) Math.min(Integer.MAX_VALUE, limit.orElse(1)));
                JdbcValues values = new JdbcValues();
                Object last = null;
                for (ResultSet result = query.executeQuery(); result.next(); ) {
                  last = values.get(result, 1, column.field());
                }
                return Optional.ofNullable(last);
              }
            });
    if (end.filter(GrowingColumn::isInTheFuture).isPresent()) { // guard: future-time
      throw new BadInputException(
          "Column %s of %s holds %s, which is in the future. A checkpoint at that value would hide all later changes. Nothing of this batch was committed. Correct that row."
              .formatted(name, table, end.get()));
    }
    return end;
  }

  private static Dataset<Row> unread(Dataset<Row> rows, Column isOld, JdbcPosition before) {
    Column read =
        before.digest().equals(digest(rows.where(isOld)))
            ? functions.lit(true)
            : hash(rows).isInCollection(before.hashes());
    return rows.where(functions.not(isOld.and(read)));
  }

  /** Records the newest rows above {@code floor}: the look-back window, up to MAX_HASHES rows. */
  private JdbcPosition position(
      Dataset<Row> rows,
      GrowingColumn column,
      Optional<Object> floor,
      Object end,
      @Nullable String unset) {
    Optional<Object> above = Optional.of(end);
    if (!column.isText()) {
      above =
          Stream.of(floor, column.earlier(end, lookBack))
              .flatMap(Optional::stream)
              .max(GrowingColumn::compare);
      List<String> last =
          TypedRow.read(
                  window(rows, column, above, end)
                      .select(column.column())
                      .orderBy(column.column().desc())
                      .offset(MAX_HASHES)
                      .limit(1))
              .map(row -> column.exact(Objects.requireNonNull(row.get(0))))
              .collect();
      above = last.isEmpty() ? above : Optional.of(column.parse(last.get(0)));
    }
    Dataset<Row> newest = window(rows, column, above, end);
    List<Long> hashes = newest.select(hash(rows)).as(Encoders.LONG()).takeAsList(MAX_HASHES + 1);
    return new JdbcPosition(
        column.checkpoint(end),
        column.exact(end),
        digest(newest),
        hashes.size() > MAX_HASHES ? List.of() : hashes,
        isEnd(above, end) ? null : above.map(column::exact).orElse(""),
        Folder.nameFor(rows.schema().catalogString()),
        unset);
  }

  private static Dataset<Row> window(
      Dataset<Row> rows, GrowingColumn column, Optional<Object> above, Object end) {
    return rows.where(
        isEnd(above, end)
            ? column.column().eqNullSafe(end)
            : above.map(column.column()::gt).orElse(column.column().isNotNull()));
  }

  private static boolean isEnd(Optional<Object> value, Object end) {
    return value.filter(found -> GrowingColumn.compare(found, end) == 0).isPresent();
  }

  private static String digest(Dataset<Row> rows) {
    return rows.select(hash(rows).as("h"))
        .selectExpr("count(*)", "sum(cast(h AS DECIMAL(30)))")
        .first()
        .mkString(":");
  }

  /** Hashes each row as JSON, because Spark's hash function skips nulls. */
  private static Column hash(Dataset<Row> rows) {
    // Stored hashes treat a timestamp without a zone as one in the session's zone.
    Column[] columns =
        Stream.of(rows.schema().fields())
            .map(
                field ->
                    field.dataType() instanceof TimestampNTZType
                        ? StoredRows.column(field.name())
                            .cast(DataTypes.TimestampType)
                            .as(field.name())
                        : StoredRows.column(field.name()))
            .toArray(Column[]::new);
    return functions.xxhash64(
        functions.to_json(
            functions.struct(columns), Map.of("timestampFormat", "yyyy-MM-dd HH:mm:ss.SSSSSSXXX")));
  }

  /** Caches the rows, because a batch is read more than once while the database keeps changing. */
  private Dataset<Row> keep(Dataset<Row> rows) {
    kept = Optional.of(RowCache.of(rows));
    return kept.get().frame();
  }

  private SourceBatch batch(Dataset<Row> rows, Position next) {
    return new SourceBatch(
        new SourceData.Typed(
            rows, functions.lit("a row of " + settings.get(JdbcSourceFactory.TABLE))),
        next,
        0,
        0);
  }
}
