package io.giveway.utilities.internal.source.jdbc;

import io.giveway.utilities.internal.shim.SparkValues;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Runs queries with bound parameters, which Spark's reader cannot do, in one task each. */
record JdbcRows(Database database, List<String> queries, List<Object> parameters, StructType type)
    implements Serializable {
  Dataset<Row> read(SparkSession spark) {
    return SparkValues.frame(
        spark,
        new JavaSparkContext(spark.sparkContext())
            .parallelize(new ArrayList<>(queries), queries.size())
            .flatMap(this::open),
        type);
  }

  private Iterator<Row> open(String sql) {
    try {
      Connection connection = database.connect();
      TaskCompletionListener close = task -> Database.close(connection);
      TaskContext.get().addTaskCompletionListener(close);
      ResultSet result = database.prepare(connection, sql, parameters).executeQuery();
      JdbcValues values = new JdbcValues();
      return Stream.generate(() -> next(result, values))
          .takeWhile(Optional::isPresent)
          .map(Optional::get)
          .iterator();
    } catch (SQLException e) {
      throw database.failure(e);
    }
  }

  private Optional<Row> next(ResultSet result, JdbcValues values) {
    try {
      if (!result.next()) {
        return Optional.empty();
      }
      @Nullable Object[] row = new Object[type.size()];
      for (int i = 0; i < row.length; i++) {
        row[i] = values.get(result, i + 1, type.fields()[i]);
      }
      return Optional.of(RowFactory.create(row));
    } catch (SQLException e) {
      throw database.failure(e);
    }
  }
}
