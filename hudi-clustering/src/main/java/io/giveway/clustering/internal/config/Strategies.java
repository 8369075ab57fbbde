package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.SparkRejectClusteringStrategy;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.table.HoodieTable;
import org.jspecify.annotations.Nullable;

/** Finds the strategy that the switch names. */
public final class Strategies {
  private Strategies() {}

  /** Whether the name is ours, misspelt or not, or that of a class that extends ours. */
  static boolean isOurs(String name) {
    return name.toLowerCase(Locale.ROOT).startsWith("io.giveway.")
        || name.endsWith(".SparkRejectClusteringStrategy")
        || find(name).filter(Strategies::extendsOurs).isPresent();
  }

  /** Refuses a strategy that Hudi could not build. */
  static void check(String name) {
    String key = Options.STRATEGY.key();
    Class<?> type =
        find(name)
            .orElseThrow(
                () ->
                    new GivewayException(
                        "Option %s names %s, which is not on the class path. Correct it (Giveway's default is %s), or add the jar that has it."
                            .formatted(key, name, ClassNames.STRATEGY)));
    if (!extendsOurs(type)) {
      throw new GivewayException(
          "Option %s is %s, but Giveway needs %s or a class that extends it. Name that class, or remove the option."
              .formatted(key, name, ClassNames.STRATEGY));
    }
    requireVisibleToHudi(ClassNames.STRATEGY);
    requireVisibleToHudi(name);
    if (!ReflectionUtils.hasConstructor(name, parameters())) {
      throw new GivewayException(
          "Option %s names %s, which Hudi cannot build. Make the class public, with a public constructor (HoodieEngineContext, HoodieTable, Set<HoodieFileGroupId>)."
              .formatted(key, name));
    }
  }

  /** Builds the strategy as Hudi does. */
  public static SparkRejectClusteringStrategy<?> build(
      HoodieTable<?, ?, ?, ?> table, Set<HoodieFileGroupId> planned) {
    return (SparkRejectClusteringStrategy<?>)
        ReflectionUtils.loadClass(
            table.getConfig().getClusteringUpdatesStrategyClass(),
            parameters(),
            table.getContext(),
            table,
            planned);
  }

  private static Class<?>[] parameters() {
    return new Class<?>[] {HoodieEngineContext.class, HoodieTable.class, Set.class};
  }

  private static void requireVisibleToHudi(String name) {
    if (load(name, ReflectionUtils.class.getClassLoader()).isEmpty()) {
      throw new GivewayException(
          "Hudi cannot load %s, because Hudi's jar is on Spark's own class path (such as $SPARK_HOME/jars) and the jar with this class is only in --jars. Put the jars in the same place: all in $SPARK_HOME/jars, or all in --jars."
              .formatted(name));
    }
  }

  private static boolean extendsOurs(Class<?> type) {
    return SparkRejectClusteringStrategy.class.isAssignableFrom(type);
  }

  private static Optional<Class<?>> find(String name) {
    return load(name, Strategies.class.getClassLoader())
        .or(() -> load(name, Thread.currentThread().getContextClassLoader()));
  }

  private static Optional<Class<?>> load(String name, @Nullable ClassLoader loader) {
    try {
      return Optional.of(Class.forName(name, false, loader));
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      return Optional.empty();
    }
  }
}
