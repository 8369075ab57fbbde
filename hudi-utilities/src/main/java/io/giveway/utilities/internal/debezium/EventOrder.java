package io.giveway.utilities.internal.debezium;

import io.giveway.utilities.internal.rows.ValidatedRows;
import io.giveway.utilities.internal.table.StoredRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Sorts a batch's events, and the stored rows that they need, for {@link KeyHistory}. */
record EventOrder(Connector connector, StructType type, List<String> key) {
  private static final String NOTES = ValidatedRows.NOTES;

  /** Matches the events that a stored row may outrank, given the highest stored log position. */
  Column mayLoseTo(LogPlace highest) {
    Column wins =
        connector.file().isin(highest.file()).and(connector.number().geq(highest.number()));
    return functions.not(functions.coalesce(wins, functions.lit(false)));
  }

  /**
   * Whether half of a move is missing. A move is a primary key change: a delete and an insert with
   * the same LSN, often in two Kafka partitions.
   */
  boolean hasHalfMove(Dataset<Row> events) {
    return !events
        .where(NOTES + ".moved")
        .groupBy(Connector.LSN)
        .agg(functions.count_distinct(functions.col(Connector.OPERATION)).as("halves"))
        .where("halves < 2")
        .isEmpty();
  }

  /** Returns the hashes of the old and the new key of each move that omits a value. */
  List<Row> moves(Dataset<Row> events) {
    Column operation = functions.col(Connector.OPERATION);
    return events
        .where(operation.equalTo("d"))
        .select(functions.col(Connector.LSN), hash().as("old"))
        .join(
            events
                .where(operation.equalTo("c").and(lacksValues()))
                .select(functions.col(Connector.LSN), hash().as("new")),
            Connector.LSN)
        .select("old", "new")
        .distinct()
        .collectAsList();
  }

  /** Matches the events whose key is the old or the new key of one of the moves. */
  Column isMoved(SparkSession spark, List<Row> moves) {
    return moves.isEmpty() ? functions.lit(false) : root(spark, moves).isNotNull();
  }

  /**
   * Sorts by group, stored rows first. Keys that moves connect form one group, and any other key is
   * its own group. Events are ordered by offset, or by the connector's clock if the group spans
   * Kafka partitions.
   */
  Dataset<Row> sorted(Dataset<Row> events, Optional<Dataset<Row>> stored, List<Row> moves) {
    Dataset<Row> all = stored.map(rows -> events.unionByName(rows, true)).orElse(events);
    Column group =
        moves.isEmpty() ? hash() : functions.coalesce(root(events.sparkSession(), moves), hash());
    WindowSpec ofGroup = Window.partitionBy("_giveway_group");
    Column spans =
        functions
            .min(ValidatedRows.SOURCE)
            .over(ofGroup)
            .notEqual(functions.max(ValidatedRows.SOURCE).over(ofGroup));
    return all.withColumn("_giveway_group", group)
        .withColumn(
            "_giveway_time",
            functions.when(
                spans,
                functions.struct(
                    functions.col(Connector.PROCESSED),
                    connector.number(),
                    functions.col(Connector.OPERATION).notEqual("d"))))
        .sortWithinPartitions(
            functions.col("_giveway_group"),
            functions.col(NOTES).isNotNull(),
            functions.col("_giveway_time"),
            functions.col(NOTES + ".offset"))
        .select(
            functions.col("_giveway_group"),
            functions.struct(StoredRows.columns(key)),
            functions.struct(StoredRows.columns(List.of(type.fieldNames()))),
            functions.col(NOTES));
  }

  static Column lacksValues() {
    return functions.expr("size(%s.unavailable) + size(%1$s.doubtful) > 0".formatted(NOTES));
  }

  private Column hash() {
    return functions.xxhash64(StoredRows.columns(key));
  }

  /** Returns the group of a key that is part of a move, and null for any other key. */
  private Column root(SparkSession spark, List<Row> moves) {
    HashMap<Long, Long> parents = new HashMap<>();
    for (Row move : moves) {
      parents.put(find(parents, move.getLong(1)), find(parents, move.getLong(0)));
    }
    List.copyOf(parents.keySet()).forEach(member -> find(parents, member));
    Broadcast<HashMap<Long, Long>> roots =
        new JavaSparkContext(spark.sparkContext()).broadcast(parents);
    UDF1<Long, @Nullable Long> root = member -> roots.value().get(member);
    return functions.udf(root, DataTypes.LongType).apply(hash());
  }

  /** The find step of union-find, with path compression. */
  private static long find(Map<Long, Long> parents, long member) {
    long root = member;
    for (long parent = parents.computeIfAbsent(root, own -> own);
        parent != root;
        parent = parents.computeIfAbsent(root, own -> own)) {
      root = parent;
    }
    for (long next = member; next != root; ) {
      next = Objects.requireNonNull(parents.put(next, root));
    }
    return root;
  }
}
