package io.giveway.table.internal.config;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Matches partition paths against users' patterns, in which only {@code *} is special. */
public final class PartitionPatterns {
  private PartitionPatterns() {}

  public static Predicate<String> matching(List<String> patterns) {
    return patterns.stream()
        .map(PartitionPatterns::matching)
        .reduce(partition -> false, Predicate::or);
  }

  private static Predicate<String> matching(String pattern) {
    return Pattern.compile(
            Arrays.stream(pattern.split("\\*", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*")))
        .asMatchPredicate();
  }
}
