package io.giveway.utilities.internal.source.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value is read as it was meant, or its row is refused. */
class ValuesTest extends InputTestBase {
  private static final List<Function<Random, String>> CELLS =
      List.of(
          random -> "" + random.nextInt(1000),
          random -> "" + random.nextLong(),
          random -> "0" + random.nextInt(9999),
          random -> BigDecimal.valueOf(random.nextInt(), 2).toPlainString(),
          random ->
              new BigDecimal(new BigInteger(60 + random.nextInt(90), random), random.nextInt(3))
                  .toPlainString(),
          random -> "" + random.nextDouble(),
          random -> "555 010 " + (100 + random.nextInt(900)),
          random -> "10.200.100." + (100 + random.nextInt(99)),
          random -> "+49170" + random.nextInt(99999),
          random -> LocalDate.ofEpochDay(random.nextInt(300_000) - 250_000L).toString(),
          random -> "" + random.nextBoolean(),
          random -> "word" + random.nextInt(9));

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '`',
      value = {
        "csv ^ id,host,kg~a,10.200.100.101,1.250~b,10.200.100.102,2.500 ^ id:string,host:string,kg:double ^ a|10.200.100.101|1.25",
        "csv ^ id,phone~a,555 010 123~b,555 010 124 ^ id:string,phone:string ^ a|555 010 123",
        "csv ^ id,amount~a,1234567890123456.78 ^ id:string,amount:decimal(18,2) ^ a|1234567890123456.78",
        "csv ^ id,x~a,1.5e3~b,+1.5~c,2.5 ^ id:string,x:double ^ a|1500.0",
        "csv ^ id,part~a,12E3~b,7 ^ id:string,part:string ^ a|12E3",
        "csv ^ id,day~a,1500-01-01 ^ id:string,day:date ^ a|1500-01-01",
        "csv ^ id,Change ($),Change (%)~a,7,8 ^ id:string,change:bigint,change_percent:bigint ^ a|7|8",
        "csv ^ ,id,n~0,a,5~1,b,6 ^ _c0:bigint,id:string,n:bigint ^ 0|a|5",
        "csv ^ id,2025,Цена,名前~a,1,2,x ^ id:string,_2025:bigint,цена:bigint,名前:string ^ a|1|2|x",
        "csv ^ id,नाम,नीम~a,x,y ^ id:string,_c1:string,_c2:string ^ a|x|y",
        "csv ^ id,n~a,1~b,2~c,3~d,6 ^ id:string,n:bigint ^ d|6",
        "csv ^ id,a,b,c~x,\033y,z\0,w ^ id:string,a:string,b:string,c:string ^ x|\033y|z\0|w",
        "csv ^ id,sizes,price~a,'1,2',1.500~b,'3,4',2.250 ^ id:string,sizes:string,price:double ^ a|1,2|1.5",
        "csv ^ id,release~a,2.1.2019~b,10.3.1120 ^ id:string,release:string ^ a|2.1.2019",
        "json ^ {'id':'a','e':'trade','E':17} ^ id:string,e:string,E_2:bigint ^ a|trade|17",
        "json ^ {'id':'a','n':1}{'id':'b','n':2} ^ id:string,n:bigint ^ b|2",
        "json ^ {'id':'a','n':1}~{'id':'b','n':2} {'id':'c','n':3} ^ id:string,n:bigint ^ c|3",
        "csv ^ id,town,staff~Shell,,1~Total,,2 ^ id:string,staff:bigint ^ Total|2",
        "json ^ {'id':'a','C':1,'C++':2,'C#':3} ^ id:string,C:bigint,C_plus_plus:bigint,C_number:bigint ^ a|1|2|3",
        "json ^ {'id':'a','@timestamp':'x','timestamp':'y'} ^ id:string,timestamp_commercial_at:string,timestamp:string ^ a|x|y",
        "json ^ {'id':'a','xs':[1,null,3]} ^ id:string,xs:array<bigint> ^ a|[1, null, 3]",
        "json ^ {'id':'a','n':0.5}~{'id':'b','n':9007199254740993} ^ id:string,n:decimal(17,1) ^ b|9007199254740993.0",
        "json ^ {'id':'a','n':1e999999999} ^ id:string,n:string ^ a|1E+999999999"
      })
  void columnsHoldWhatTheFileSays(String format, String text, String columns, String row)
      throws IOException {
    assertThat(read(format, text)).startsWith("struct<" + columns + ">").contains(row);
  }

  @Test
  void laterValuesWidenTheirColumnsAndLaterNamesKeepTheirs() throws IOException {
    read("csv", "id,n,C++,नाम,नीम~a,1,x,p,q");
    assertThat(read("csv", "id,नीम,n,C,C++,नाम~b,q,1.5,y,z,p"))
        .containsExactly(
            "struct<id:string,n:double,c:string,_c3:string,_c4:string,c_2:string>",
            "b|1.5|z|p|q|y");
    known = new StructType();
    read("json", "{'id':'a','e':'trade'}");
    read("json", "{'id':'a','E':17,'e':'trade'}");
    assertThat(read("json", "{'id':'b','E':18,'new':1}"))
        .containsExactly("struct<id:string,e:string,E_2:bigint,new:bigint>", "b|null|18|1");
  }

  @Test
  void storedNumbersStayNumbersAndSettleADoubt() throws IOException {
    read("csv", "id,n,x~a,3,1.5");
    assertThatThrownBy(() -> read("csv", "id,n,x~c,1,n/a"))
        .hasMessageContainingAll("line 2", "n/a", "csv.nullValue");
    assertThatThrownBy(() -> read("csv", "id,n,x~c,02134,1")).hasMessageContaining("02134");
    assertThat(read("csv", "id,n,x~b,'1,500','1,234.50'~c,2 500,1"))
        .containsExactly("struct<id:string,n:bigint,x:double>", "b|1500|1234.5", "c|2500|1.0");
  }

  @Test
  void valueBeyondTheFirstRecordsStillDecidesItsColumnsType() throws IOException {
    assertThat(read("json", "{'id':'a','n':1}~".repeat(600) + "{'id':'b','n':'5','late':true}"))
        .startsWith("struct<id:string,n:string,late:boolean>")
        .endsWith("b|5|true");
  }

  @Test
  void onlyAnOptionOrTheColumnItselfSettlesADateOrder() throws IOException {
    assertThatThrownBy(() -> read("csv", "id,a,b~x,13/04/2026,03/04/2026"))
        .hasMessageContainingAll("column b", "date.order");
    options.put("hoodie.giveway.date.order", "MDY");
    assertThat(read("csv", "id,day~a,03.04.2026")).endsWith("a|2026-03-04");
  }

  @ParameterizedTest
  @CsvSource({"windows-1250, Łódź", "windows-1252, größe", "UTF-16LE, Łódź"})
  void otherEncodingIsRefusedUntilItIsNamed(String charset, String city) throws IOException {
    byte[] file = ("id,city\na," + city).getBytes(Charset.forName(charset));
    assertThatThrownBy(() -> read("csv", file))
        .hasMessageContaining("hoodie.giveway.source.encoding");
    options.put("hoodie.streamer.csv.encoding", charset);
    assertThat(read("csv", file)).endsWith("a|" + city);
  }

  @Test
  void rowWithoutTheOmissibleColumnIsNoHeader() throws IOException {
    fixed = true;
    omissible = "Op";
    known = StructType.fromDDL("Op STRING, id INT, kind STRING, email STRING");
    assertThat(read("csv", "1,email,a@x.org~2,phone,b@x.org"))
        .endsWith("null|1|email|a@x.org", "null|2|phone|b@x.org");
  }

  @Test
  void givenSchemaTakesACellThatIsAColumnsNameAndStocksBytesAndDecimals() throws IOException {
    fixed = true;
    known = StructType.fromDDL("id STRING, kind STRING, n INT");
    assertThat(read("csv", "a,id,1~b,x,2")).endsWith("a|id|1", "b|x|2");
    known = StructType.fromDDL("id STRING, b BINARY, d DECIMAL(6,2)");
    assertThat(read("json", "{'id':'a','b':'YWJj','d':'MDk='}")).endsWith("a|YWJj|123.45");
    options.put("hoodie.giveway.json.bytes", "base64");
    assertThat(read("json", "{'id':'a','b':'YWJj','d':'1.5'}")).endsWith("a|abc|1.50");
  }

  /**
   * Each column draws from two kinds of cell, so that many rounds begin with one and go on with
   * another.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void whateverTheCellsAndTheRoundsARowIsKeptWholeOrRejected(int seed) throws IOException {
    options.put("hoodie.giveway.rejects.path", "unused");
    Random random = new Random(seed);
    List<int[]> kinds =
        Stream.generate(() -> random.ints(2, 0, CELLS.size()).toArray()).limit(8).toList();
    int kept = 0;
    for (int round = 0; round < 4; round++) {
      Map<String, List<String>> given = new TreeMap<>();
      for (int row = random.nextInt(4); row >= 0; row--) {
        given.put(
            "r" + row,
            kinds.stream()
                .map(two -> CELLS.get(two[random.nextInt(4) / 3]).apply(random))
                .toList());
      }
      List<String> read =
          read(
              "csv",
              given.entrySet().stream()
                  .map(row -> row.getKey() + "," + String.join(",", row.getValue()))
                  .collect(Collectors.joining("~", "id,a,b,c,d,e,f,g,h~", "")));
      assertThat(read.size() - 1 + rejects.size()).isEqualTo(given.size());
      assertThat(rejects).allMatch(reject -> reject.matches(".*file, line \\d.*in column [a-h].*"));
      for (String row : read.subList(1, read.size())) {
        assertSame(List.of(row.split("\\|")), given, round > 0);
        kept++;
      }
    }
    assertThat(kept).isPositive();
  }

  private void assertSame(List<String> row, Map<String, List<String>> given, boolean stored) {
    for (int column = 1; column < row.size(); column++) {
      String cell = given.get(row.get(0)).get(column - 1);
      int at = column - 1;
      // In a stored column of numbers, or beside fractions or negative ones, spaces separate
      // thousands.
      boolean amounts =
          stored
              || given.values().stream()
                  .anyMatch(cells -> cells.get(at).matches("-.*|\\d+\\.\\d+.*"));
      if (known.fields()[column].dataType() instanceof NumericType) {
        assertThat(cell).doesNotMatch("[0+]\\d.*");
        assertThat(new BigDecimal(row.get(column)))
            .isEqualByComparingTo(amounts ? cell.replace(" ", "") : cell);
      } else {
        assertThat(row.get(column)).isEqualTo(cell);
      }
    }
  }
}
