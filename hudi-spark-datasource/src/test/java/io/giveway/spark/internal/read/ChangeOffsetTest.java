package io.giveway.spark.internal.read;

import io.giveway.testing.Samples;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.execution.streaming.SerializedOffset;

/** The sample of an offset of {@code giveway-changes}. */
class ChangeOffsetTest {
  @Test
  void sampleIsRead() {
    assertThat(ChangeStream.position(new SerializedOffset(Samples.text("changes-offset.json")))).isEqualTo("20260301120000000");
  }
}
