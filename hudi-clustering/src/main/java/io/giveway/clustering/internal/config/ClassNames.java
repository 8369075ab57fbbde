package io.giveway.clustering.internal.config;

/** The class names that options and tables refer to, as strings so that no class is loaded. */
public final class ClassNames {
  public static final String STRATEGY = "io.giveway.clustering.SparkRejectClusteringStrategy";
  public static final String PROTECT = "io.giveway.clustering.SparkProtectPartitionsStrategy";
  public static final String TAKE_TURNS = "io.giveway.clustering.SparkTakeTurnsStrategy";
  public static final String CATCH_UP = "io.giveway.clustering.SparkCatchUpClusteringStrategy";
  public static final String CONFLICTS = "io.giveway.clustering.hooks.GivewayConflictStrategy";
  public static final String CALLBACK = "io.giveway.clustering.hooks.GivewayClientCallback";
  public static final String VALIDATOR = "io.giveway.clustering.hooks.GivewayPreWriteValidator";
  public static final String EXTENSION = "io.giveway.spark.GivewayExtension";
  public static final String HUDI_EXTENSION =
      "org.apache.spark.sql.hudi.HoodieSparkSessionExtension";

  private ClassNames() {}
}
