package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Collects configuration errors, so that one run reports all of them. */
final class Refusals {
  private final Set<String> messages = new LinkedHashSet<>();

  void add(String message) {
    messages.add(message);
  }

  /** Returns the step's result. If the step is refused, records the error and returns empty. */
  <T> Optional<T> attempt(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (GivewayException e) {
      add(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  void check(Runnable step) {
    attempt(
        () -> {
          step.run();
          return true;
        });
  }

  void throwIfAny() {
    if (!messages.isEmpty()) {
      throw new GivewayException(String.join(System.lineSeparator(), messages));
    }
  }
}
