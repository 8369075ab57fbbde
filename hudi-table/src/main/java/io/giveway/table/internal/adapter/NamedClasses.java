package io.giveway.table.internal.adapter;

import java.util.Optional;
import org.apache.hudi.common.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/** Finds and builds the classes that options name. */
public final class NamedClasses {
  private NamedClasses() {}

  /** Looks for a class with Giveway's class loader, then with the calling thread's. */
  public static Optional<Class<?>> find(String name) {
    return load(name, NamedClasses.class.getClassLoader())
        .or(() -> load(name, Thread.currentThread().getContextClassLoader()));
  }

  /** Whether Hudi can load the class. Hudi looks only on its own class path. */
  public static boolean isVisibleToHudi(String name) {
    return load(name, ReflectionUtils.class.getClassLoader()).isPresent();
  }

  public static boolean hasConstructor(String name, Class<?>[] parameters) {
    return ReflectionUtils.hasConstructor(name, parameters);
  }

  /** Builds an instance as Hudi does. */
  public static Object build(String name, Class<?>[] parameters, Object... arguments) {
    return ReflectionUtils.loadClass(name, parameters, arguments);
  }

  private static Optional<Class<?>> load(String name, @Nullable ClassLoader loader) {
    try {
      return Optional.of(Class.forName(name, false, loader));
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      return Optional.empty();
    }
  }
}
