package io.giveway.utilities.internal.source.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.testing.Samples;
import io.giveway.testing.TestSpark;
import io.giveway.utilities.internal.source.Position;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save them, from their bytes to typed rows. */
class SavedFilesTest extends InputTestBase {
  private static final String CSV =
      "id,unit_price,day,note~007,1234.5,2026-03-04,'größe,~''x'''~8,2,2026-03-13,";
  private static final String JSON =
      "{'id':'007','n':1.5,'tags':[{'a':'größe'}]}~{'id':'8','n':2,'tags':null}";
  private static final List<String> CSV_ROWS =
      List.of(
          "struct<id:string,unit_price:double,day:date,note:string>",
          "007|1234.5|2026-03-04|größe,\n\"x\"",
          "8|2.0|2026-03-13|null");
  private static final List<String> JSON_ROWS =
      List.of(
          "struct<id:string,n:double,tags:array<struct<a:string>>>",
          "007|1.5|[{größe}]",
          "8|2.0|null");

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM", "X-UTF-32LE-BOM"})
  void encodingsLineEndsAndGzip(String charset) throws IOException {
    Function<String, byte[]> save =
        text -> text(text).replace("\n", "\r\n").getBytes(Charset.forName(charset));
    assertThat(read("csv", save.apply(CSV)))
        .isEqualTo(CSV_ROWS.stream().map(row -> row.replace("\n", "\r\n")).toList());
    known = new StructType();
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(save.apply(JSON));
    }
    assertThat(read("json", packed.toByteArray())).isEqualTo(JSON_ROWS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFID;Unit Price;Day;Note~007;1.234,50;04.03.2026;'größe,~''x'''~8;2;13.03.2026;",
        "Orders, March~~id\tunit_price\tday\tnote\t~~007\t1,234.5\t3/4/2026\t'größe,~''x'''\t~\t\t\t~8\t2\t3/13/2026\t\t~",
        "sep=|~ id | UNIT PRICE |day|note~007| 1 234,5 |4 Mar 2026|'größe,~''x'''~ id | UNIT PRICE |day|note~8|2|March 13, 2026|''",
        "Report,,,~'id','unit_price','day','note'~'007','1234,5','04/03/26','größe,~''x'''~'8','2','13/03/26',''"
      })
  void csvLayouts(String text) throws IOException {
    assertThat(read("csv", text)).isEqualTo(CSV_ROWS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF~{'id':'007','n':1.5,'tags':[{'a':'größe'}]}~~  ~{'ID':'8','N':2}~",
        "[{'id':'007','n':1.5,'tags':[{'a':'größe'}]},~{'id':'8','n':2}]",
        "{~ 'id':'007',~ 'n':1.5,'tags':[{'a':'größe'}]~}~{'id':'8',~'n':2}"
      })
  void jsonLayouts(String text) throws IOException {
    assertThat(read("json", text)).isEqualTo(JSON_ROWS);
  }

  @Test
  void knownColumnsInAnotherOrderOrWithoutAHeader() throws IOException {
    known = StructType.fromDDL("id STRING, unitPrice DECIMAL(6,2), at TIMESTAMP_NTZ");
    List<String> rows = List.of(known.simpleString(), "1|2.50|2026-03-04 13:05:00");
    assertThat(read("csv", "AT,unit price,Id~4-Mar-2026 1:05 PM,2.5,1")).isEqualTo(rows);
    fixed = true;
    assertThat(read("csv", "1,2.5,2026-03-04T13:05")).isEqualTo(rows);
    assertThatThrownBy(() -> read("csv", "1,2.555,"))
        .hasMessageContainingAll("line 1", "unitPrice", "decimal(6,2)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id,x,n~a,'1,234.50','1,200'", "id;x;n~a;1.234,50;1.200"})
  void otherColumnsShowThatAFileHasItsUsualDecimalMark(String text) throws IOException {
    assertThat(read("csv", text))
        .containsExactly("struct<id:string,x:double,n:bigint>", "a|1234.5|1200");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      value = {
        "id;release;n~1;1.5;1,799 ^ hoodie.giveway.decimal.mark ^ comma ^ 1|1.5|1.799",
        "id,day~1,03/04/2026 ^ hoodie.giveway.date.order ^ dmy ^ 1|2026-04-03",
        "id;n~1;1,234 ^ hoodie.giveway.decimal.mark ^ comma ^ 1|1.234",
        "id;n~1;1.234 ^ hoodie.giveway.decimal.mark ^ comma ^ 1|1234"
      })
  void whatIsAmbiguousNamesTheOptionThatSettlesIt(
      String text, String option, String value, String row) throws IOException {
    assertThatThrownBy(() -> read("csv", text)).hasMessageContainingAll("line 2", option);
    options.put(option, value);
    assertThat(read("csv", text)).endsWith(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '`',
      value = {
        "csv ^ id,a~1,x~2~3,y ^ line 3: it ends after cell 1",
        "csv ^ id,a~1,x,y ^ line 2: its cell 3",
        "csv ^ id,a~1,'x~2,y ^ line 2: a quote is never closed",
        "csv ^ id,a~1,'x'y ^ line 2: it has over",
        "csv ^ id,a,A~1,2,3 ^ column a twice",
        "csv ^ 1,2~3,4 ^ does not look like a header",
        "csv ^ id,a~,x ^ no record key",
        "csv ^ id,a,n~1,x,2~2,y,5~Total,,7 ^ row of totals",
        "json ^ {'id':1}~{'id':2,'id':3} ^ line 2: it is not valid JSON",
        "json ^ {'id':1}~{'id':2} x ^ line 2: it is not valid JSON",
        "json ^ [{'id':1},~{'id': ^ line 2"
      })
  void badInputIsNamed(String format, String text, String message) {
    assertThatThrownBy(() -> read(format, text)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '`',
      value = {"csv ^ id,a~1,", "csv ^ id,a~1,'x~", "json ^ {'id':'", "json ^ [{'id':'"})
  void recordPastTheLimitIsRefused(String format, String start) {
    options.put("hoodie.giveway.record.max-size", "1 kb");
    assertThatThrownBy(() -> read(format, start + "x".repeat(1 << 20)))
        .hasMessageContaining("hoodie.giveway.record.max-size");
  }

  @Test
  void numbersOfLedgersAndOfPython() throws IOException {
    assertThat(read("csv", "id,n~1,(3.75)~2,3.75-~3,NaN")).endsWith("1|-3.75", "2|-3.75", "3|NaN");
    known = new StructType();
    assertThat(read("json", "{'id':1,'n':NaN}")).endsWith("1|NaN");
  }

  @Test
  void keyThatWouldLoseItsZerosAndDamagedUtf8AreRefused() {
    known = StructType.fromDDL("id LONG");
    fixed = true;
    assertThatThrownBy(() -> read("csv", "id~007")).hasMessageContaining("leading zeros");
    assertThatThrownBy(() -> read("csv", HexFormat.of().parseHex("69640ac3b60aff")))
        .hasMessageContaining("hoodie.giveway.source.encoding");
  }

  @Test
  void rowWhoseKeyCouldBeAnothersIsNamed() throws IOException {
    keys = List.of("a", "b");
    for (String row : List.of("'x,b:y',z", "x,__null__")) {
      assertThatThrownBy(() -> read("csv", "a,b~x,y~" + row))
          .hasMessageContainingAll("line 3", "two rows for one");
    }
    assertThat(read("csv", "a,b~x,'y,b:z'")).endsWith("x|y,b:z");
  }

  @Test
  void parquetValuesAreKeptOrConvertedAndABadRowIsNamed() throws IOException {
    known = StructType.fromDDL("id STRING, n INT");
    String more = "named_struct('a', array(1.50)) AS s, date'2026-03-04' AS day";
    assertThat(read("parquet", parquet("7 AS ID", "2L AS n", more)))
        .containsExactly(
            "struct<id:string,n:int,s:struct<a:array<decimal(3,2)>>,day:date>",
            "7|2|{[1.50]}|2026-03-04");
    fixed = true;
    assertThatThrownBy(() -> read("parquet", parquet("'a' AS id", "5000000000 AS n")))
        .hasMessageContainingAll("file, row 1", "in column n", "5000000000");
  }

  @Test
  void releasedListOfFilesIsRead() {
    FilePosition read =
        FilePosition.of(new Position(Optional.of("2000"), Samples.text("read-files.json")));
    List<FileStatus> files =
        Stream.of("a.csv", "b.csv")
            .map(
                name ->
                    new FileStatus(
                        10, false, 1, 1, 2000, new org.apache.hadoop.fs.Path("file:/in/" + name)))
            .toList();
    assertThat(read.unread(new org.apache.hadoop.fs.Path("file:/in"), files))
        .containsExactly(files.get(1));
    assertThat(read.position().detail()).isEqualTo(Samples.text("read-files.json"));
  }

  @Test
  void oldFileThatHasArrivedIsFoundOrCounted() {
    org.apache.hadoop.fs.Path in = new org.apache.hadoop.fs.Path("file:/in");
    List<FileStatus> files =
        Stream.of("a.csv", "b.csv")
            .map(
                name ->
                    new FileStatus(10, false, 1, 1, 500, new org.apache.hadoop.fs.Path(in, name)))
            .toList();
    String sample = Samples.text("read-files-older.json");
    assertThat(FilePosition.of(new Position(Optional.of("2000"), sample)).unread(in, files))
        .containsExactly(files.get(1));
    FilePosition tooMany =
        FilePosition.of(
            new Position(Optional.of("2000"), sample.replaceAll("(digests\":\")\\w+", "$1")));
    assertThat(tooMany.unread(in, files)).isEmpty();
    assertThat(tooMany.passedOver(in, files)).isOne();
  }

  private byte[] parquet(String... columns) throws IOException {
    Path out = folder.resolve("parquet");
    TestSpark.session()
        .sql("SELECT " + String.join(", ", columns))
        .write()
        .mode("overwrite")
        .parquet(out.toString());
    try (DirectoryStream<Path> parts = Files.newDirectoryStream(out, "part-*")) {
      return Files.readAllBytes(parts.iterator().next());
    }
  }
}
