package io.giveway.utilities.internal.streamer;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.source.SchemaProvider;
import io.giveway.utilities.internal.source.SourceFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Handles the {@code hoodie.streamer.*} properties, also under stock Hudi's older prefix. */
final class StreamerProperties {
  private static final String PREFIX = StreamerOptions.STOCK_PREFIX;
  private static final String OLD_PREFIX = "hoodie.deltastreamer.";

  private StreamerProperties() {}

  /** Returns a copy with each option also under its current name, which overrides the old name. */
  static Map<String, String> normalise(Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    given.forEach((key, value) -> options.putIfAbsent(currentName(key), value));
    return options;
  }

  /**
   * Refuses invalid values and undeclared properties. A job with a custom source or transformer may
   * have undeclared properties, except under the prefixes of the chosen source and of the schema
   * provider: there, an unknown property is a typo or a feature that Giveway lacks.
   */
  static void check(
      Map<String, String> given,
      List<SourceFactory> factories,
      Optional<ChosenSource> source,
      boolean customTransformer,
      Refusals refusals) {
    List<OptionGroup> groups =
        new ArrayList<>(List.of(SchemaProvider.PROPERTIES, Transformers.PROPERTIES));
    factories.forEach(factory -> groups.add(factory.properties()));
    List<String> reserved =
        Stream.concat(
                Stream.of(SchemaProvider.PROPERTIES),
                source.stream().map(chosen -> chosen.factory().properties()))
            .flatMap(group -> group.list().stream())
            .map(option -> area(option.key()))
            .toList();
    for (Map.Entry<String, String> entry : given.entrySet()) {
      String name = currentName(entry.getKey());
      List<Setting<?>> declared =
          groups.stream()
              .flatMap(group -> group.list().stream())
              .filter(option -> option.key().equals(name))
              .toList();
      boolean passedOn =
          !name.startsWith(PREFIX)
              || name.startsWith(PREFIX + "keygen.") // Hudi's key generators read these.
              || groups.stream().anyMatch(group -> group.has(name))
              || ((source.filter(ChosenSource::isCustom).isPresent() || customTransformer)
                  && !reserved.contains(area(name)));
      if (!declared.isEmpty() || !passedOn) {
        refusals.check(
            () ->
                StreamerOptions.check(declared.stream(), entry.getKey(), entry.getValue().strip()));
      }
    }
  }

  private static String currentName(String key) {
    return key.startsWith(OLD_PREFIX) ? PREFIX + key.substring(OLD_PREFIX.length()) : key;
  }

  /** Returns the first segment of a key after the prefix. */
  private static String area(String key) {
    return StringUtils.substringBefore(StringUtils.removeStart(key, PREFIX), ".");
  }
}
