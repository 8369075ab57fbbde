package io.giveway.spark.internal.support;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.guard.GuardedWrite;
import io.giveway.clustering.internal.guard.WriteAttempt;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.spark.sql.SaveMode;

/** How Hudi handles Spark's save modes. */
public final class SaveModes {
  private SaveModes() {}

  /** Runs a write, and guards the table if Hudi is going to delete its folder first. */
  public static <T> Optional<T> run(
      GuardedWrite write, TableSetup setup, SaveMode mode, Function<WriteAttempt, T> body) {
    return wipes(setup, mode) ? write.runWiping(body) : write.run(body);
  }

  public static boolean wipes(TableSetup setup, SaveMode mode) {
    return mode == SaveMode.Overwrite
        && !setup
            .settings()
            .is(
                "hoodie.datasource.write.operation",
                WriteOperationType.INSERT_OVERWRITE_TABLE.value());
  }
}
