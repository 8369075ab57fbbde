package io.giveway.table.internal.shim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OnDriverTest {
  @Test
  void nestedParallelStreamsStayOnOneThread() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();

    OnDriver.inSequence(
        () ->
            IntStream.range(0, 100)
                .parallel()
                .forEach(
                    outer ->
                        IntStream.range(0, 1000)
                            .parallel()
                            .forEach(inner -> threads.add(Thread.currentThread()))));

    assertThat(threads).hasSize(1);
  }
}
