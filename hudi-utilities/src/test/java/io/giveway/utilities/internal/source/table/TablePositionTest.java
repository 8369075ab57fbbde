package io.giveway.utilities.internal.source.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Samples;
import org.junit.jupiter.api.Test;

/** The sample of the position in another Hudi table. */
class TablePositionTest {
  @Test
  void sampleIsRecognised() {
    assertThat(HudiSource.detail("20260301120000000"))
        .isEqualTo(Samples.text("table-position.json"));
  }
}
