package io.giveway.spark.internal.shim;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.util.Failures;
import java.lang.reflect.InvocationTargetException;
import java.util.List;

/** Instantiates a class that a user has named in an option. */
public final class Plugins {
  private Plugins() {}

  /** Calls the public constructor that takes these strings. Errors name {@code option}. */
  public static <T> T build(String option, String name, Class<T> type, List<String> arguments) {
    if (name.isEmpty()) {
      throw new GivewayException(
          "Option %s is missing. Name a class that implements %s."
              .formatted(option, type.getName()));
    }
    try {
      Class<?> found =
          Class.forName(name, true, org.apache.spark.util.Utils.getContextOrSparkClassLoader());
      if (!type.isAssignableFrom(found)) {
        throw new GivewayException(
            "%s names %s, which does not implement %s. Name a class that does."
                .formatted(option, name, type.getName()));
      }
      Class<?>[] parameters = arguments.stream().map(String::getClass).toArray(Class<?>[]::new);
      return type.cast(found.getConstructor(parameters).newInstance(arguments.toArray()));
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw new GivewayException(
          "%s names %s, which cannot be loaded (%s). Correct the name or add its jar; it must implement %s."
              .formatted(option, name, e, type.getName()));
    } catch (InvocationTargetException e) {
      throw new GivewayException(
          "%s names %s, whose constructor has failed: %s"
              .formatted(option, name, Failures.describe(e)));
    } catch (ReflectiveOperationException e) {
      throw new GivewayException(
          "%s names %s, which cannot be built. Make it public, with a public constructor of %d String parameters."
              .formatted(option, name, arguments.size()));
    }
  }
}
