package io.giveway.utilities;

import io.giveway.testing.Jvm;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real PostgreSQL or MySQL on loopback. */
final class TestDatabase implements AutoCloseable {
  static final String USER = "giveway";
  static final String PASSWORD = "giveway-secret";

  final int port = Jvm.freePorts(1).get(0);
  final boolean isMysql;
  final String url;
  private final Jvm server;

  private TestDatabase(Path folder, boolean isMysql) {
    this.isMysql = isMysql;
    url =
        (isMysql
                ? "jdbc:mysql://127.0.0.1:%d/shop?allowMultiQueries=true"
                : "jdbc:postgresql://127.0.0.1:%d/postgres")
            .formatted(port);
    server =
        new Jvm(
            folder,
            Map.of(),
            List.of(
                Jvm.ROOT
                    .resolve(isMysql ? "scripts/mysql-server" : "scripts/postgres-server")
                    .toString(),
                "" + port));
    if (!server.awaitOutput(isMysql ? "ready for connections" : "ready to accept")) {
      server.assumeInstalled(isMysql ? "MYSQL" : "POSTGRESQL");
      throw new AssertionError(server);
    }
  }

  static TestDatabase postgres(Path folder) {
    return new TestDatabase(folder, false);
  }

  static TestDatabase mysql(Path folder) {
    return new TestDatabase(folder, true);
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(url, USER, PASSWORD);
  }

  /** The streamer's properties for one of its tables. */
  Map<String, String> jdbc(String table) {
    String prefix = "hoodie.streamer.jdbc.";
    return Map.of(
        prefix + "url",
        url,
        prefix + "user",
        USER,
        prefix + "password",
        PASSWORD,
        prefix + "table.name",
        table,
        prefix + "driver.class",
        isMysql ? "com.mysql.cj.jdbc.Driver" : "org.postgresql.Driver");
  }

  /** The rows of the result if there is one, with a bar between their columns. */
  List<String> run(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return run(connection, sql);
    }
  }

  static List<String> run(Connection connection, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      for (ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
          result != null && result.next(); ) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(String.join("|", row));
      }
    }
    return rows;
  }

  @Override
  public void close() {
    server.terminate();
    server.exitCode();
  }
}
