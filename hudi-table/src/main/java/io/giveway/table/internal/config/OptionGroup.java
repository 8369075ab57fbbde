package io.giveway.table.internal.config;

import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Declares options that belong together. The checks and docs/options.md work from these lists. */
public final class OptionGroup {
  /** A service by which a higher module makes its {@code hoodie.giveway.*} options known. */
  public interface Provider {
    List<OptionGroup> options();

    /** Returns whether a write that sets this option uses Giveway. */
    default boolean turnsGivewayOn(String key) {
      return false;
    }

    /** Returns whether the key belongs to these options, so that a misspelling of it is refused. */
    default boolean owns(String key) {
      return false;
    }
  }

  private final List<Setting<?>> declared = new ArrayList<>();
  private final List<String> families = new ArrayList<>();

  public List<Setting<?>> list() {
    return List.copyOf(declared);
  }

  public boolean has(String key) {
    return declared.stream().anyMatch(option -> option.key().equals(key))
        || families.stream().anyMatch(key::startsWith);
  }

  /** Accepts every key with this prefix. The code that reads those keys must check them. */
  public String family(String prefix) {
    families.add(prefix);
    return prefix;
  }

  public <T> Setting<T> add(
      String key, String type, Object fallback, String doc, Function<String, T> parser) {
    Setting<T> setting = new Setting<>(key, type, fallback.toString(), doc, parser);
    declared.add(setting);
    return setting;
  }

  public Setting<Integer> count(String key, int least, int fallback, String doc) {
    String type = "a whole number, " + least + " or more";
    return add(key, type, fallback, doc, text -> atLeast(least, text));
  }

  public Setting<Integer> percent(String key, int fallback, String doc) {
    String type = "a percentage, 1 to 100";
    return add(key, type, fallback, doc, text -> valid(atLeast(1, text), value -> value <= 100));
  }

  public Setting<Duration> millis(String key, int least, int fallback, String doc) {
    String type = "milliseconds, " + least + " or more";
    return add(key, type, fallback, doc, text -> Duration.ofMillis(atLeast(least, text)));
  }

  public Setting<Duration> minutes(String key, int fallback, String doc) {
    String type = "minutes, 1 or more";
    return add(key, type, fallback, doc, text -> Duration.ofMinutes(atLeast(1, text)));
  }

  public Setting<Boolean> flag(String key, String fallback, String doc) {
    List<String> words = List.of("true", "false");
    return add(key, "true or false", fallback, doc, text -> Boolean.valueOf(oneOf(words, text)));
  }

  public Setting<List<String>> texts(String key, String doc) {
    return add(key, "a comma-separated list", "", doc, Settings::split);
  }

  public Setting<String> className(String key, String fallback, String doc) {
    return add(key, "a class name", fallback, doc, text -> text);
  }

  public Setting<String> text(String key, String fallback, String doc) {
    return add(key, "text", fallback, doc, text -> text);
  }

  public Setting<String> matching(String key, String regex, String type, String doc) {
    return add(key, type, "", doc, text -> valid(text, given -> given.matches(regex)));
  }

  /** Declares an option that takes one of the words, in any case. The first is the default. */
  public Setting<String> choice(String key, List<String> words, String doc) {
    String type = (words.size() > 1 ? "one of " : "") + String.join(", ", words);
    return add(key, type, words.get(0), doc, text -> oneOf(words, text));
  }

  public Setting<Duration> duration(String key, String fallback, String doc) {
    return add(key, "a duration such as 30 s, 5min or 1 h", fallback, doc, Units::duration);
  }

  public Setting<Long> size(String key, long least, String fallback, String doc) {
    String type = "a size such as 64 MB, of %d bytes or more".formatted(least);
    return add(key, type, fallback, doc, text -> valid(Units.bytes(text), size -> size >= least));
  }

  public Setting<ZoneId> zone(String key, String doc) {
    return add(key, "a time zone such as Europe/Berlin or GMT-08:00", "UTC", doc, ZoneId::of);
  }

  private static String oneOf(List<String> words, String text) {
    return words.stream()
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(IllegalArgumentException::new);
  }

  private static int atLeast(int least, String text) {
    return valid(Integer.parseInt(text), value -> value >= least);
  }

  private static <T> T valid(T value, Predicate<T> test) {
    return Optional.of(value).filter(test).orElseThrow(IllegalArgumentException::new);
  }
}
