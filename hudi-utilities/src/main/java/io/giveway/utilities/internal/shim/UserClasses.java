package io.giveway.utilities.internal.shim;

import io.giveway.clustering.GivewayException;

/** The classes of libraries that a user adds to a job. */
public final class UserClasses {
  private UserClasses() {}

  /** Throws if a class is missing. {@code what} names its user, such as "A Protobuf source". */
  public static void require(String name, String what, String packages) {
    try {
      load(name);
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw new GivewayException(
          "%s needs the class %s. Add --packages %s to spark-submit."
              .formatted(what, name, packages));
    }
  }

  /** Calls a static method of the class that an option names. */
  public static <T> T call(String option, String name, String method, Class<T> result) {
    try {
      return result.cast(load(name).getMethod(method).invoke(null));
    } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
      throw new GivewayException(
          "Option %s names %s, which cannot be loaded as a %s (%s). Correct the name, or add its jar."
              .formatted(option, name, result.getName(), e));
    }
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, true, org.apache.spark.util.Utils.getContextOrSparkClassLoader());
  }
}
