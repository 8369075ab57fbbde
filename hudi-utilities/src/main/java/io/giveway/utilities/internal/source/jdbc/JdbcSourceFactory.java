package io.giveway.utilities.internal.source.jdbc;

import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.source.SourceFactory;
import io.giveway.utilities.internal.source.SourceReader;
import java.util.Map;

/** The source that reads a table of a database. */
public final class JdbcSourceFactory implements SourceFactory {
  private static final String PREFIX = StreamerOptions.STOCK_PREFIX + "jdbc.";
  private static final OptionGroup ALL = new OptionGroup();
  static final Setting<String> URL = ALL.text(PREFIX + "url", "", "The database's JDBC URL.");
  static final Setting<String> DRIVER =
      ALL.className(PREFIX + "driver.class", "", "The JDBC driver.");
  static final Setting<String> USER = ALL.text(PREFIX + "user", "", "The user.");
  static final Setting<String> PASSWORD = ALL.text(PREFIX + "password", "", "The password.");
  static final Setting<String> PASSWORD_FILE =
      ALL.text(PREFIX + "password.file", "", "A file that holds the password.");
  static final Setting<String> TABLE =
      ALL.text(PREFIX + "table.name", "", "A table or view, as `name` or `schema.name`.");
  static final Setting<Boolean> INCREMENTAL =
      ALL.flag(
          PREFIX + "incr.pull",
          "false",
          "Read only new rows. Otherwise each batch reads the whole table.");
  static final Setting<String> COLUMN =
      ALL.text(
          PREFIX + "table.incr.column.name", "", "The column whose value grows with each change.");
  static final String EXTRA = ALL.family(PREFIX + "extra.options.");

  static {
    ALL.flag(
        PREFIX + "incr.fallback.to.full.fetch",
        "false",
        "No effect: a failed query always fails the batch.");
    ALL.text(
        PREFIX + "storage.level", "", "No effect: a batch's rows are kept in memory and on disk.");
  }

  @Override
  public Map<String, String> stockAliases() {
    return Map.of("JdbcSource", "jdbc");
  }

  @Override
  public OptionGroup properties() {
    return ALL;
  }

  @Override
  public boolean knowsKey(String name) {
    return true;
  }

  @Override
  public boolean readsDatabase(String name) {
    return true;
  }

  @Override
  public SourceReader open(String name, Context context) {
    return new JdbcSource(
        context, new Database(context.settings(), Sessions.sessionHadoop(context.spark())));
  }
}
