package io.giveway.table.internal.runtime;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The only static mutable state of Giveway. Hudi and Spark build Giveway's hooks by class name and
 * pass them none of Giveway's objects, so the hooks find those objects here. State that concerns
 * one table belongs in its {@link TableRuntime}, which ends when the table is no longer used.
 */
public final class Registry {
  private static final Map<Class<?>, Object> SHARED = new ConcurrentHashMap<>();

  private Registry() {}

  /** Returns the one object that the class {@code owner} shares with the whole process. */
  @SuppressWarnings("unchecked") // An owner always asks for the same type.
  public static <T> T shared(Class<?> owner, Supplier<T> create) {
    // Not computeIfAbsent, which forbids "create" to use the registry.
    if (!SHARED.containsKey(owner)) {
      SHARED.putIfAbsent(owner, create.get());
    }
    return (T) Objects.requireNonNull(SHARED.get(owner));
  }

  /** Returns the names of one-time actions that this process has already done. */
  public static Set<String> flags() {
    return shared(Registry.class, ConcurrentHashMap::newKeySet);
  }
}
