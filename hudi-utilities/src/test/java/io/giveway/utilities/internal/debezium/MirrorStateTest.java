package io.giveway.utilities.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Samples;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The sample of the state that a mirror's commits carry. */
class MirrorStateTest {
  @Test
  void sampleIsRead() {
    String sample = Samples.text("mirror.json");
    MirrorState state = MirrorState.of(Map.of(MirrorState.KEY, sample));
    assertThat(state.highest()).isEqualTo(new LogPlace("", 2200));
    assertThat(state.json()).isEqualTo(sample);
  }
}
