package io.giveway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.plans.Setback;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails a test in which clustering fails, or takes a slower way, unless the test has asked for it.
 */
public final class Setbacks implements BeforeEachCallback, AfterEachCallback {
  private final Set<Setback> allowed = ConcurrentHashMap.newKeySet();
  private final Set<Setback> expected = ConcurrentHashMap.newKeySet();
  private final List<Map.Entry<Setback, String>> seen = new CopyOnWriteArrayList<>();

  /** The test fails without this one. */
  public void expect(Setback setback) {
    expected.add(setback);
    allow(setback);
  }

  /** For one that depends on the timing of threads, or on the case of a test. */
  public void allow(Setback setback) {
    allowed.add(setback);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    TestObserver.onSetback((setback, reason) -> seen.add(Map.entry((Setback) setback, reason)));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    TestObserver.onSetback((setback, reason) -> {});
    assertThat(seen)
        .as("setbacks that the test has not asked for")
        .allMatch(one -> allowed.contains(one.getKey()));
    assertThat(seen.stream().map(Map.Entry::getKey)).as("setbacks").containsAll(expected);
  }
}
