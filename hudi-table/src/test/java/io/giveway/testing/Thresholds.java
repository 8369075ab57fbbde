package io.giveway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.runtime.Threshold;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Lowers thresholds for one test, which fails unless it then exceeds each of them. */
public final class Thresholds implements AfterEachCallback {
  private final Map<Threshold, Long> passesBefore = new EnumMap<>(Threshold.class);

  public void lower(Threshold threshold, long limit) {
    passesBefore.putIfAbsent(threshold, threshold.passes());
    System.setProperty(threshold.property(), String.valueOf(limit));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    passesBefore.keySet().forEach(threshold -> System.clearProperty(threshold.property()));
    if (context.getExecutionException().isEmpty()) {
      passesBefore.forEach(
          (threshold, before) ->
              assertThat(threshold.passes()).as("passes of %s", threshold).isGreaterThan(before));
    }
  }
}
