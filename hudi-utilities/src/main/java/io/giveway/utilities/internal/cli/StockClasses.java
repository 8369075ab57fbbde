package io.giveway.utilities.internal.cli;

import io.giveway.clustering.GivewayException;
import java.util.Collection;
import java.util.Map;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;

/** Resolves flags that take a short name, a class of stock Hudi's utilities, or a user's class. */
public final class StockClasses {
  private static final String STOCK = "org.apache.hudi.utilities.";

  private StockClasses() {}

  /** Maps a class in that package of stock Hudi to its short name. Other names are unchanged. */
  public static String shortName(String given, String stockPackage, Map<String, String> aliases) {
    return aliases.getOrDefault(StringUtils.removeStart(given, STOCK + stockPackage + "."), given);
  }

  /** Throws unless a name that is not built in could be the name of a user's class. */
  public static void requireCustom(
      String flag, String given, Collection<String> builtIn, Class<?> type) {
    if (given.startsWith(STOCK) || !given.contains(".")) {
      throw new GivewayException(
          "%s %s is not supported. Use one of %s, or a class that implements %s."
              .formatted(flag, given, String.join(", ", new TreeSet<>(builtIn)), type.getName()));
    }
  }
}
