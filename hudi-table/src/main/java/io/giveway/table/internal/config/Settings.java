package io.giveway.table.internal.config;

import io.giveway.clustering.GivewayException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** An immutable set of options, with typed access. It has no {@code toString}: it holds secrets. */
public final class Settings {
  private final Map<String, String> values;

  private Settings(Map<String, String> values) {
    this.values = Collections.unmodifiableMap(values);
  }

  public static Settings of(Map<?, ?> options) {
    return new Settings(Map.of()).with(options);
  }

  /** Returns these options, overridden by {@code more}. */
  public Settings with(Map<?, ?> more) {
    Map<String, String> merged = new TreeMap<>(values);
    more.forEach(
        (key, value) -> {
          if (value != null) {
            merged.put(key.toString(), value.toString());
          }
        });
    return new Settings(merged);
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(setting.key(), text(setting.key()).orElse(setting.fallback()));
  }

  /** Returns the option's value, or empty if it is not set. Ignores the default. */
  public <T> Optional<T> find(Setting<T> setting) {
    return text(setting.key()).map(text -> setting.parse(setting.key(), text));
  }

  /** Returns the value without surrounding blanks. A blank value counts as not set. */
  public Optional<String> text(String key) {
    return Optional.ofNullable(values.get(key)).map(String::strip).filter(text -> !text.isEmpty());
  }

  /** Returns the option's value, or throws with the message {@code refusal} if it is not set. */
  public String require(String key, String refusal) {
    return text(key).orElseThrow(() -> new GivewayException(refusal));
  }

  /** Returns whether the option is set to the value, in any letter case. */
  public boolean is(String key, String value) {
    return text(key).filter(value::equalsIgnoreCase).isPresent();
  }

  public Map<String, String> asMap() {
    return values;
  }

  /** Returns the options whose keys start with any of the prefixes. */
  public Map<String, String> under(String... prefixes) {
    Map<String, String> found = new TreeMap<>(values);
    found.keySet().removeIf(key -> Arrays.stream(prefixes).noneMatch(key::startsWith));
    return found;
  }

  /** How long a heartbeat may be silent before its writer counts as dead. */
  public Duration heartbeatTimeout() {
    return get(TableOptions.HEARTBEAT).multipliedBy(get(TableOptions.HEARTBEAT_MISSES));
  }

  public static List<String> split(String list) {
    return Arrays.stream(list.split(",")).map(String::strip).filter(s -> !s.isEmpty()).toList();
  }
}
