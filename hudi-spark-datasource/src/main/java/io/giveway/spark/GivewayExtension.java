package io.giveway.spark;

import io.giveway.spark.internal.commands.AdminParser;
import io.giveway.spark.internal.commands.GuardWrites;
import io.giveway.spark.internal.read.CheckScans;
import io.giveway.spark.internal.read.CorrectIncrementalReads;
import io.giveway.table.internal.adapter.Platform;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Runs the streams, DataFrame writes and SQL statements that use Giveway under its protocol, and
 * leaves other writes unchanged. It also keeps incremental queries from dropping rows concurrently
 * with a clustering plan, and adds the {@code giveway_*} procedures. Add it to {@code
 * spark.sql.extensions}, after Hudi's extension.
 */
public final class GivewayExtension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Platform.prepare();
    Platform.markExtensionInstalled();
    GuardWrites.install(extensions);
    CorrectIncrementalReads.install(extensions);
    CheckScans.install(extensions);
    AdminParser.install(extensions);
    return BoxedUnit.UNIT;
  }
}
