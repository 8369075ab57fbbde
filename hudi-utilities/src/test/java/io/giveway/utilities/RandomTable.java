package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A table of a real database with a column of each common type, and a seeded history of changes to
 * it.
 */
final class RandomTable {
  private static final int KEYS = 60;

  /**
   * A column, with SQL that gives the same text for its value in the database and in Spark.
   *
   * @param values SQL for those that it takes; each {@code #} is a random number
   */
  private record Field(
      String name, String type, String inDatabase, String inSpark, List<String> values) {
    /** From the parts between {@code ^}, in which {@code @} stands for the column. */
    static Field of(String line) {
      List<String> parts = List.of(line.split(" \\^ ", -1));
      return new Field(
          parts.get(0), parts.get(1), parts.get(2), parts.get(3), parts.subList(4, parts.size()));
    }

    Field named(String other) {
      return new Field(other, type, inDatabase, inSpark, values);
    }
  }

  private static final String POSTGRES =
      """
      small ^ smallint ^ @ ^ @ ^ -# ^ 32767
      n ^ int ^ @ ^ @ ^ # ^ -2147483648
      big ^ bigint ^ @ ^ @ ^ 9223372036854775807 - #
      flag ^ boolean ^ @::text ^ @ ^ # % 2 = 0
      price ^ numeric(10,2) ^ (@ * 10000)::bigint ^ bigint(@ * 10000) ^ -#.25 ^ 0
      amount ^ numeric ^ @::numeric(38,20) ^ @ ^ 1 + # / 7.0 ^ 123456789012345678.5
      single ^ real ^ (@ * 4)::bigint ^ bigint(@ * 4) ^ #.25
      double_value ^ float8 ^ upper(@::text) ^ upper(@) ^ #.125 ^ 'NaN' ^ '-Infinity'
      day ^ date ^ least(greatest(coalesce(@, '1999-01-01'), '0001-01-01'), '9999-12-31') - date '1970-01-01' ^ unix_date(coalesce(@, date'1999-01-01')) ^ date '2026-01-01' + # ^ 'infinity' ^ '-infinity' ^ '1500-03-01'
      local_time ^ timestamp ^ to_char(least(greatest(coalesce(@, '1999-01-01'), '0001-01-01'), '9999-12-31 23:59:59.999999'), 'YYYY-MM-DD HH24:MI:SS.US') ^ date_format(coalesce(@, timestamp_ntz'1999-01-01'), 'yyyy-MM-dd HH:mm:ss.SSSSSS') ^ '2026-03-29 02:30:00.000#' ^ 'infinity' ^ '-infinity'
      millis ^ timestamp(3) ^ to_char(least(greatest(coalesce(@, '1999-01-01'), '0001-01-01'), '9999-12-31 23:59:59.999999'), 'YYYY-MM-DD HH24:MI:SS.US') ^ date_format(coalesce(@, timestamp_ntz'1999-01-01'), 'yyyy-MM-dd HH:mm:ss.SSSSSS') ^ '1969-12-31 23:59:59.#' ^ 'infinity' ^ '-infinity'
      instant ^ timestamptz ^ (extract(epoch FROM least(greatest(coalesce(@, '1999-01-01Z'), '0001-01-01Z'), '9999-12-31 23:59:59.999999Z')) * 1000000)::bigint ^ unix_micros(coalesce(@, timestamp'1999-01-01 00:00:00Z')) ^ '2026-03-01 10:00:00.#+05:30' ^ 'infinity' ^ '-infinity'
      clock ^ time ^ @ ^ @ ^ '10:00:00.#' ^ '00:00'
      code ^ char(5) ^ @ ^ @ ^ '#'
      name ^ varchar(40) ^ @ ^ @ ^ 'Łódź "#", 名' ^ ''
      body ^ text ^ md5(@) ^ md5(@) ^ LARGE ^ 'short'
      blob ^ bytea ^ md5(@) ^ md5(@) ^ convert_to(LARGE, 'UTF8') ^ '\\x00ff'
      document ^ jsonb ^ md5(@::text) ^ md5(@) ^ jsonb_build_object('a', LARGE) ^ '[#, null]'
      guid ^ uuid ^ @ ^ @ ^ md5('#')::uuid
      mood ^ mood ^ @ ^ @ ^ 'sad' ^ 'glad'
      address ^ inet ^ host(@) ^ @ ^ '10.0.0.1'
      numbers ^ int[] ^ md5(array_to_string(@, ';', '-')) ^ md5(array_join(@, ';', '-')) ^ ARRAY(SELECT hashint4(i + #) FROM generate_series(1, 900) i) ^ '{1,NULL}' ^ '{}'
      words ^ text[] ^ md5(array_to_string(@, ';', '-')) ^ md5(array_join(@, ';', '-')) ^ ARRAY[LARGE] ^ '{a,"b,c"}'
      prices ^ numeric(6,2)[] ^ array_to_string(@, ';') ^ array_join(@, ';') ^ '{#.50,-1}'
      days ^ date[] ^ array_to_string(@, ';') ^ array_join(@, ';') ^ '{2026-03-01,1999-12-31}'
      pairs ^ hstore ^ md5(@ -> 'k') ^ md5(get_json_object(HSTORE, '$.k')) ^ hstore('k', LARGE) ^ 'k=>#, "x y"=>NULL'
      """;

  private static final String MYSQL =
      """
      tiny ^ tinyint(1) ^ @ + 0 ^ @ ^ # % 3
      n ^ int ^ @ ^ @ ^ # ^ -2147483648
      positive ^ int unsigned ^ @ ^ @ ^ 4294967295 - #
      big ^ bigint unsigned ^ @ ^ @ ^ 18446744073709551615 - # ^ 1
      bit_value ^ bit(1) ^ @ + 0 ^ int(@) ^ # % 2
      price ^ decimal(10,2) ^ CAST(@ * 10000 AS SIGNED) ^ bigint(@ * 10000) ^ -#.25 ^ 0
      single ^ float ^ CAST(@ * 4 AS SIGNED) ^ bigint(@ * 4) ^ #.25
      double_value ^ double ^ @ ^ @ ^ #.125
      day ^ date ^ @ ^ @ ^ date'2026-01-01' + INTERVAL # DAY ^ '9999-12-31'
      local_time ^ datetime(6) ^ date_format(@, '%Y-%m-%d %H:%i:%s.%f') ^ date_format(@, 'yyyy-MM-dd HH:mm:ss.SSSSSS') ^ '2026-03-29 02:30:00.000#'
      seconds ^ datetime ^ date_format(@, '%Y-%m-%d %H:%i:%s') ^ @ ^ '1969-12-31 23:59:59' ^ '9999-12-31 23:59:59'
      instant ^ timestamp(6) NULL ^ CAST(unix_timestamp(@) * 1000000 AS SIGNED) ^ unix_micros(@) ^ '2026-03-01 10:00:00.#'
      clock ^ time ^ CAST(@ AS CHAR) ^ @ ^ '10:00:01' ^ '838:59:59'
      vintage ^ year ^ @ + 0 ^ @ ^ 1901 + # % 200
      code ^ char(5) ^ @ ^ @ ^ '#'
      name ^ varchar(40) ^ @ ^ @ ^ 'Łódź "#", 名' ^ ''
      body ^ text ^ md5(@) ^ md5(@) ^ repeat(md5('#'), 200) ^ 'short'
      blob_value ^ blob ^ md5(@) ^ md5(@) ^ unhex(md5('#')) ^ x'00ff'
      document ^ json ^ @ ->> '$.a' ^ get_json_object(@, '$.a') ^ '{"bb": [1.5, null], "a": #}'
      mood ^ enum('sad','glad') ^ @ ^ @ ^ 'sad' ^ 'glad'
      flags ^ set('a','b') ^ @ ^ @ ^ 'a,b' ^ ''
      """;

  final String name;

  /** What this table's history allows a mirror to stop for, as parts of messages. */
  final Set<String> allowedStops = new HashSet<>();

  private final TestDatabase database;
  private final Random random;
  private final List<Field> fields = new ArrayList<>();
  private final boolean hstoreIsMap;
  private int added;

  RandomTable(TestDatabase database, long seed, boolean hstoreIsMap) throws SQLException {
    this.database = database;
    this.name = "t" + seed;
    this.random =
        new SplittableRandom(seed).longs(1).mapToObj(Random::new).findFirst().orElseThrow();
    this.hstoreIsMap = hstoreIsMap;
    (database.isMysql ? MYSQL : POSTGRES).lines().map(Field::of).forEach(fields::add);
    if (!database.isMysql) {
      database.run(
          "CREATE EXTENSION IF NOT EXISTS hstore; DO 'BEGIN CREATE TYPE mood AS ENUM (''sad'', ''glad''); EXCEPTION WHEN duplicate_object THEN END'");
    }
    database.run(
        "CREATE TABLE %s (id int PRIMARY KEY, part varchar(5) NOT NULL, %s)"
            .formatted(
                name,
                fields.stream()
                    .map(field -> field.name() + " " + field.type())
                    .collect(Collectors.joining(", "))));
    if (!database.isMysql && seed % 5 == 4) {
      database.run("ALTER TABLE %s REPLICA IDENTITY FULL".formatted(name));
    }
    for (int id = 0; id < KEYS; id += 2) {
      database.run(insert(id));
    }
  }

  /** A transaction of a few statements, which one time in ten is rolled back. */
  void change(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    for (int left = random.nextInt(3); left >= 0; left--) {
      int id = random.nextInt(KEYS);
      Field field = fields.get(random.nextInt(fields.size()));
      int free = random.nextInt(KEYS);
      boolean isFree =
          TestDatabase.run(connection, "SELECT 1 FROM %s WHERE id = %d".formatted(name, free))
              .isEmpty();
      TestDatabase.run(
          connection,
          switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM %s WHERE id = %d".formatted(name, id);
            case 1, 2 -> isFree ? insert(free) : "SELECT 1";
            case 3 ->
                isFree
                    ? "UPDATE %s SET id = %d WHERE id = %d".formatted(name, free, id)
                    : "SELECT 1";
            case 4 ->
                "UPDATE %s SET part = 'p%d' WHERE id BETWEEN %d AND %3$d + 2"
                    .formatted(name, random.nextInt(3), id);
            default ->
                "UPDATE %s SET %s = %s WHERE id BETWEEN %d AND %4$d + 3"
                    .formatted(name, field.name(), value(field), id);
          });
    }
    if (random.nextInt(10) == 0) {
      connection.rollback();
    } else {
      connection.commit();
    }
  }

  /** Changes the schema, or truncates the table. Returns the statement. */
  String alter() throws SQLException {
    Field text = Field.of("added%d ^ varchar(10) ^ @ ^ @ ^ '#'".formatted(added++));
    String alter = "ALTER TABLE " + name;
    String retype = alter + (database.isMysql ? " MODIFY %s %s" : " ALTER %s TYPE %s");
    String statement;
    switch (random.nextInt(7)) {
      case 0 -> {
        fields.add(text);
        statement = alter + " ADD %s varchar(10)".formatted(text.name());
      }
      case 1 -> {
        fields.add(text);
        allowedStops.add("column " + text.name() + " was added with a default");
        statement = alter + " ADD %s varchar(10) DEFAULT 'EUR'".formatted(text.name());
      }
      case 2 -> {
        Field body =
            fields.stream().filter(field -> field.type().equals("text")).findFirst().orElseThrow();
        fields.set(fields.indexOf(body), body.named(text.name()));
        allowedStops.add("column " + text.name() + " appeared when");
        statement = alter + " RENAME COLUMN %s TO %s".formatted(body.name(), text.name());
      }
      case 3 -> {
        fields.replaceAll(
            field ->
                field.name().equals("n") ? Field.of("n ^ bigint ^ @ ^ @ ^ 5000000000 + #") : field);
        statement = retype.formatted("n", "bigint");
      }
      case 4 -> {
        fields.replaceAll(
            field ->
                field.name().equals("price")
                    ? new Field("price", "", field.inDatabase(), field.inSpark(), List.of("#.0625"))
                    : field);
        statement = retype.formatted("price", "decimal(14,4)");
      }
      case 5 -> {
        Field gone =
            fields.stream()
                .filter(field -> !field.name().matches("n|price") && !field.type().equals("text"))
                .findFirst()
                .orElseThrow();
        fields.remove(gone);
        statement = alter + " DROP " + gone.name();
      }
      default -> statement = "TRUNCATE " + name;
    }
    database.run(statement);
    // An event shows the new columns, so that no two changes look like one rename.
    database.run("DELETE FROM %s WHERE id = 0; %s".formatted(name, insert(0)));
    return statement;
  }

  /** Compares the rows as multisets, through stock Hudi's reader. */
  void assertIn(SparkSession spark, String path) throws SQLException {
    List<String> expected =
        database.run(
            "SELECT id, part, %s FROM %s"
                .formatted(
                    fields.stream()
                        .map(field -> field.inDatabase().replace("@", field.name()))
                        .collect(Collectors.joining(", ")),
                    name));
    Dataset<Row> table = spark.read().format("hudi").load(path);
    Stream<String> columns =
        fields.stream()
            .map(
                field ->
                    field
                        .inSpark()
                        .replace("HSTORE", hstoreIsMap ? "to_json(@)" : "@")
                        .replace(
                            "@",
                            List.of(table.columns()).contains(field.name())
                                ? field.name()
                                : "NULL"));
    assertThat(
            table
                .selectExpr(
                    Stream.concat(Stream.of("id", "part"), columns)
                        .map("string(%s)"::formatted)
                        .toArray(String[]::new))
                .collectAsList()
                .stream()
                .map(row -> row.mkString("|")))
        .as(path)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private String insert(int id) {
    return "INSERT INTO %s (id, part, %s) VALUES (%d, 'p%d', %s)"
        .formatted(
            name,
            fields.stream().map(Field::name).collect(Collectors.joining(", ")),
            id,
            random.nextInt(3),
            fields.stream().map(this::value).collect(Collectors.joining(", ")));
  }

  private String value(Field field) {
    return random.nextInt(8) == 0
        ? "NULL"
        : field
            .values()
            .get(random.nextInt(field.values().size()))
            .replace(
                "LARGE", "(SELECT string_agg(md5(i || '-#'), '') FROM generate_series(1, 200) i)")
            .replace("#", "" + (100 + random.nextInt(900)));
  }
}
