package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.NamedClasses;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.table.HoodieTable;

/** Reads the strategy option. This is the only place that asks which strategy is set. */
public final class Strategies {
  private Strategies() {}

  /** Whether the name is that of a Giveway strategy, even if misspelt, or of a subclass of one. */
  static boolean isGivewayStrategy(String name) {
    return name.toLowerCase(Locale.ROOT).startsWith("io.giveway.")
        || name.endsWith(".SparkRejectClusteringStrategy")
        || NamedClasses.find(name).filter(Strategies::extendsGivewayStrategy).isPresent();
  }

  /** Refuses a strategy that Hudi could not build, and options that it would ignore. */
  static void check(Settings settings) {
    String name = settings.get(Options.STRATEGY);
    String key = Options.STRATEGY.key();
    Class<?> type =
        NamedClasses.find(name)
            .orElseThrow(
                () ->
                    new GivewayException(
                        "Option %s names %s, which is not on the class path. Correct it (Giveway's default is %s), or add the jar that has it."
                            .formatted(key, name, ClassNames.STRATEGY)));
    if (!extendsGivewayStrategy(type)) {
      throw new GivewayException(
          "Option %s is %s, but Giveway needs %s or a class that extends it. Name that class, or remove the option."
              .formatted(key, name, ClassNames.STRATEGY));
    }
    requireVisibleToHudi(ClassNames.STRATEGY);
    requireVisibleToHudi(name);
    if (!NamedClasses.hasConstructor(name, parameters())) {
      throw new GivewayException(
          "Option %s names %s, which Hudi cannot build. Make the class public, with a public constructor (HoodieEngineContext, HoodieTable, Set<HoodieFileGroupId>)."
              .formatted(key, name));
    }
    checkProtection(settings);
    checkTurns(settings);
  }

  /** Returns the internal implementation of the strategy class that the options name. */
  public static StrategyTraits of(Settings settings) {
    Class<?> named = NamedClasses.find(settings.get(Options.STRATEGY)).orElseThrow();
    return (StrategyTraits)
        NamedClasses.build(
            named.getAnnotation(ClustersBy.class).value().getName(), new Class<?>[0]);
  }

  /** Builds the strategy class as Hudi does. */
  public static Object build(HoodieTable<?, ?, ?, ?> table, Set<HoodieFileGroupId> planned) {
    return NamedClasses.build(
        table.getConfig().getClusteringUpdatesStrategyClass(),
        parameters(),
        table.getContext(),
        table,
        planned);
  }

  private static void checkProtection(Settings settings) {
    String key = Options.PROTECTED_PARTITIONS.key();
    String strategy = settings.get(Options.STRATEGY);
    boolean listed = !settings.get(Options.PROTECTED_PARTITIONS).isEmpty();
    if (listed && strategy.equals(ClassNames.STRATEGY)) {
      throw new GivewayException(
          "Option %s has no effect under the default strategy. Set %s=%s, or remove it."
              .formatted(key, Options.STRATEGY.key(), ClassNames.PROTECT));
    }
    if (!listed && strategy.equals(ClassNames.PROTECT)) {
      throw new GivewayException(
          "SparkProtectPartitionsStrategy has no partition to protect. List them in %s."
              .formatted(key));
    }
  }

  private static void checkTurns(Settings settings) {
    for (Setting<?> option : List.of(Options.TURN_PAUSE, Options.TURN_PERCENT)) {
      if (settings.text(option.key()).isPresent() && !of(settings).takesTurns()) {
        throw new GivewayException(
            "Option %s has no effect under this strategy. Set %s to %s or %s, or remove it."
                .formatted(
                    option.key(),
                    Options.STRATEGY.key(),
                    ClassNames.CATCH_UP,
                    ClassNames.TAKE_TURNS));
      }
    }
  }

  private static Class<?>[] parameters() {
    return new Class<?>[] {HoodieEngineContext.class, HoodieTable.class, Set.class};
  }

  private static void requireVisibleToHudi(String name) {
    if (!NamedClasses.isVisibleToHudi(name)) {
      throw new GivewayException(
          "Hudi cannot load %s, because Hudi's jar is on Spark's own class path (such as $SPARK_HOME/jars) and the jar with this class is only in --jars. Put the jars in the same place: all in $SPARK_HOME/jars, or all in --jars."
              .formatted(name));
    }
  }

  private static boolean extendsGivewayStrategy(Class<?> type) {
    return type.isAnnotationPresent(ClustersBy.class);
  }
}
