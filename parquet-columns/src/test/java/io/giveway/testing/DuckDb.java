package io.giveway.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** A second implementation of Parquet, which shares no code with Spark's or Giveway's. */
public final class DuckDb {
  private DuckDb() {}

  /** Runs a query and returns its first column as text. {@code FILE} in the SQL is the file. */
  public static List<String> query(Path file, String sql) throws SQLException {
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    offline.setProperty("threads", "1");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline);
        PreparedStatement query =
            duck.prepareStatement(
                sql.replace("FILE", "read_parquet(?, hive_partitioning = false)"))) {
      query.setString(1, file.toString());
      List<String> rows = new ArrayList<>();
      try (ResultSet result = query.executeQuery()) {
        while (result.next()) {
          rows.add(result.getString(1));
        }
      }
      return rows;
    }
  }

  /** Returns the rows that match the filter as text, in file order. */
  public static List<String> rows(Path file, String filter) throws SQLException {
    return query(file, "SELECT t::VARCHAR FROM FILE t WHERE " + filter);
  }
}
