package io.giveway.utilities.internal.source.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.util.Json;
import io.giveway.testing.Samples;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The released sample of the JDBC source's position. */
class JdbcPositionTest {
  @ParameterizedTest
  @ValueSource(strings = {"jdbc-position.json", "jdbc-position-window.json"})
  void sampleIsRead(String name) {
    String sample = Samples.text(name);
    JdbcPosition ties = Json.checked(Json.parse(sample), JdbcPosition.class, "The sample");
    assertThat(ties.hashes()).containsExactly(1L, 2L);
    assertThat(Json.versioned(ties)).hasToString(sample);
  }
}
