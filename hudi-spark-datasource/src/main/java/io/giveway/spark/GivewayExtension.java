package io.giveway.spark;

import io.giveway.clustering.internal.config.Platform;
import io.giveway.spark.internal.GuardWrites;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Sends Hudi writes that use Giveway through its protocol: streams, DataFrame writes and SQL. Add
 * it to {@code spark.sql.extensions}, after Hudi's extension. Other writes are left as they are.
 */
public final class GivewayExtension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Platform.prepare();
    Platform.markExtensionInstalled();
    GuardWrites.install(extensions);
    return BoxedUnit.UNIT;
  }
}
