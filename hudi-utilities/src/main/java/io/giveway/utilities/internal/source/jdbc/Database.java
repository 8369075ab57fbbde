package io.giveway.utilities.internal.source.jdbc;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.shim.Plugins;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.cli.ConfigFiles;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.shim.UserClasses;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/** Connects to a database. The URL and properties may hold secrets: keep them out of messages. */
final class Database implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<String, String> PACKAGES =
      Map.of(
          "org.postgresql.Driver",
          "org.postgresql:postgresql:42.7.7",
          "org.mariadb.jdbc.Driver",
          "org.mariadb.jdbc:mariadb-java-client:3.5.3",
          "com.mysql.cj.jdbc.Driver",
          "com.mysql:mysql-connector-j:9.3.0");
  private static final Pattern NAME_PART =
      Pattern.compile("\"((?:[^\"]|\"\")+)\"|`([^`]+)`|\\[([^]]+)]|([^.]+)");

  /** Work with a connection. */
  interface Query<T> {
    T run(Connection connection) throws SQLException;
  }

  private final String url;
  private final String driver;
  private final Properties properties = new Properties();

  Database(Settings settings, Configuration hadoop) {
    this.url =
        StreamerOptions.require(settings, JdbcSourceFactory.URL.key(), "the database's JDBC URL");
    this.driver =
        StreamerOptions.require(
            settings, JdbcSourceFactory.DRIVER.key(), "a driver such as org.postgresql.Driver");
    UserClasses.require(
        driver,
        "The JDBC source",
        PACKAGES.getOrDefault(driver, "<group:artifact:version of the driver>"));
    properties.put("fetchsize", "1000");
    if (url.startsWith("jdbc:mysql:")) {
      // By default the driver buffers a whole result, and assumes the server is in the JVM's zone.
      setUnlessInUrl("useCursorFetch", "true");
      if (!url.matches(".*[?&](serverTimezone|connectionTimeZone)=.*")) {
        properties.put("connectionTimeZone", "UTC");
        setUnlessInUrl("forceConnectionTimeZoneToSession", "true");
      }
    }
    for (Map.Entry<String, String> extra : settings.under(JdbcSourceFactory.EXTRA).entrySet()) {
      String key = StringUtils.removeStart(extra.getKey(), JdbcSourceFactory.EXTRA);
      properties.put(key.replaceFirst("(?i)^fetchsize$", "fetchsize"), extra.getValue());
    }
    settings.find(JdbcSourceFactory.USER).ifPresent(user -> properties.put("user", user));
    settings
        .find(JdbcSourceFactory.PASSWORD)
        .or(() -> passwordFromFile(settings, hadoop))
        .ifPresent(password -> properties.put("password", password));
  }

  private void setUnlessInUrl(String key, String value) {
    if (!url.matches(".*[?&]" + key + "=.*")) {
      properties.put(key, value);
    }
  }

  private static Optional<String> passwordFromFile(Settings settings, Configuration hadoop) {
    return settings
        .find(JdbcSourceFactory.PASSWORD_FILE)
        .map(
            file -> ConfigFiles.text(new Path(file), hadoop, JdbcSourceFactory.PASSWORD_FILE.key()))
        .map(StringUtils::chomp);
  }

  /** Connects with auto-commit off. Otherwise PostgreSQL's driver buffers a whole result. */
  Connection connect() throws SQLException {
    Connection connection =
        Plugins.build(JdbcSourceFactory.DRIVER.key(), driver, Driver.class, List.of())
            .connect(url, properties);
    if (connection == null) {
      throw new GivewayException(
          "The driver %s does not accept the URL in %s. Correct one of them."
              .formatted(driver, JdbcSourceFactory.URL.key()));
    }
    connection.setAutoCommit(false);
    if (properties.containsKey("sessionInitStatement")) {
      prepare(connection, properties.getProperty("sessionInitStatement"), List.of()).execute();
    }
    return connection;
  }

  /** Rolls back first, because Db2 refuses to close a connection within a transaction. */
  static void close(Connection connection) {
    try (connection) {
      connection.rollback();
    } catch (SQLException e) {
      LoggerFactory.getLogger(Database.class).debug("A connection did not close", e);
    }
  }

  boolean isMysql() {
    return url.matches("jdbc:(mysql|mariadb):.*");
  }

  /** Returns the columns of the primary key; none for a view. */
  List<String> primaryKey(String table) {
    List<String> parts = NAME_PART.matcher(table).results().map(Database::unquoted).toList();
    Optional<String> schema =
        parts.size() > 1 ? Optional.of(parts.get(parts.size() - 2)) : Optional.empty();
    return ask(
        connection -> {
          Map<Integer, String> columns = new TreeMap<>();
          try (ResultSet key =
              connection
                  .getMetaData()
                  .getPrimaryKeys(
                      isMysql() ? schema.orElse(connection.getCatalog()) : null,
                      isMysql() ? null : schema.orElse(connection.getSchema()),
                      parts.get(parts.size() - 1))) {
            while (key.next()) {
              columns.put(key.getInt("KEY_SEQ"), key.getString("COLUMN_NAME"));
            }
          }
          return List.copyOf(columns.values());
        });
  }

  <T> T ask(Query<T> query) {
    try {
      return run(query);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private <T> T run(Query<T> query) throws SQLException {
    Connection connection = connect();
    try {
      return query.run(connection);
    } finally {
      close(connection);
    }
  }

  BadInputException failure(SQLException e) {
    return new BadInputException(
        (e instanceof SQLDataException
                ? "A value cannot be read: %s. Read a view that gives the column another type, or leaves it out."
                : "The database reported an error: %s. Check the options hoodie.streamer.jdbc.*.")
            .formatted(
                String.valueOf(e.getMessage())
                    .replace(url, JdbcSourceFactory.URL.key())
                    .lines()
                    .findFirst()
                    .orElse("")));
  }

  PreparedStatement prepare(Connection connection, String sql, List<Object> parameters)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.setFetchSize(Integer.parseInt(properties.getProperty("fetchsize")));
    statement.setQueryTimeout(Integer.parseInt(properties.getProperty("queryTimeout", "0")));
    for (int i = 0; i < parameters.size(); i++) {
      JdbcValues.bind(statement, i + 1, parameters.get(i));
    }
    return statement;
  }

  /** Returns the whole table as Spark's JDBC reader sees it, which also gives the column types. */
  Dataset<Row> read(SparkSession spark, String table) {
    Properties all = new Properties();
    all.putAll(properties);
    all.put("driver", driver);
    return spark.read().jdbc(url, table, all);
  }

  /** Quotes a table's name. Folds its case as SQL does, unless only the exact name exists. */
  String table(String given) {
    String folded = ask(connection -> quoted(connection, given, true));
    try {
      run(connection -> selectNothing(connection, folded).execute());
      return folded;
    } catch (SQLException notFound) {
      return ask(
          connection -> {
            String exact = quoted(connection, given, false);
            selectNothing(connection, exact).execute();
            return exact;
          });
    }
  }

  PreparedStatement selectNothing(Connection connection, String table) throws SQLException {
    return prepare(connection, "SELECT * FROM " + table + " WHERE 1=0", List.of());
  }

  static String quote(Connection connection, String name) throws SQLException {
    String mark = connection.getMetaData().getIdentifierQuoteString();
    return mark + name.replace(mark, mark + mark) + mark;
  }

  private static String quoted(Connection connection, String name, boolean fold)
      throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    List<String> parts = new ArrayList<>();
    for (Matcher part = NAME_PART.matcher(name); part.find(); ) {
      String text = unquoted(part);
      boolean folds = fold && part.group(4) != null;
      if (folds && about.storesLowerCaseIdentifiers()) {
        text = text.toLowerCase(Locale.ROOT);
      } else if (folds && about.storesUpperCaseIdentifiers()) {
        text = text.toUpperCase(Locale.ROOT);
      }
      parts.add(quote(connection, text));
    }
    return String.join(".", parts);
  }

  private static String unquoted(MatchResult part) {
    return ObjectUtils.firstNonNull(
        StringUtils.replace(part.group(1), "\"\"", "\""),
        part.group(2),
        part.group(3),
        part.group(4));
  }
}
