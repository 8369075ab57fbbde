package io.giveway.spark.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Samples;
import org.apache.spark.sql.execution.streaming.SerializedOffset;
import org.junit.jupiter.api.Test;

/** The sample of an offset of {@code giveway-changes}. */
class ChangeOffsetTest {
  @Test
  void sampleIsRead() {
    assertThat(ChangeStream.position(new SerializedOffset(Samples.text("changes-offset.json"))))
        .isEqualTo("20260301120000000");
  }
}
