package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.spark.internal.shim.FreshScans;
import io.giveway.spark.internal.tablesink.TableSink;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.SparkLine;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.execution.command.RefreshTableCommand;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.hudi.command.DeleteHoodieTableCommand;
import org.apache.spark.sql.hudi.command.MergeIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.UpdateHoodieTableCommand;

/** The analyzer rule that wraps each Hudi write that uses Giveway, to run it under the protocol. */
public final class GuardWrites extends Rule<LogicalPlan> {
  private final SparkSession spark;

  private GuardWrites(SparkSession spark) {
    this.spark = spark;
  }

  public static void install(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(GuardWrites::new);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof org.apache.spark.sql.catalyst.plans.logical.Command
        || plan instanceof WriteToStream)) {
      return plan;
    }
    Optional<? extends LogicalPlan> guarded;
    if (plan instanceof WriteToStream stream) {
      guarded = TableSink.replace(spark, stream);
    } else if (plan instanceof SaveIntoDataSourceCommand save) {
      guarded = BatchWrite.replace(spark, save);
    } else if (plan instanceof RefreshTableCommand refresh) {
      return RefreshSchema.replace(spark, refresh).orElse(plan);
    } else {
      guarded = GuardedCommand.replace(spark, plan);
    }
    guarded.ifPresent(unused -> requireHudiExtensionFirst());
    return guarded.isPresent() ? guarded.get() : withFreshScans(plan);
  }

  /**
   * A catalog table keeps the snapshot of its first query. A statement that changed rows of that
   * snapshot would undo later writes. A guarded attempt has already refreshed its scans.
   */
  private LogicalPlan withFreshScans(LogicalPlan plan) {
    boolean changesRows =
        plan instanceof UpdateHoodieTableCommand
            || plan instanceof DeleteHoodieTableCommand
            || plan instanceof MergeIntoHoodieTableCommand;
    if (changesRows
        && !spark.sessionState().conf().contains(WriteAttempt.OPTION)) { // guard: fresh-target
      String path = CommandTarget.of(spark, plan).orElseThrow().path();
      // In the same session, a new scan can equal the old one, which would count as no change.
      SparkSession copy = SparkLine.copy(spark);
      return plan instanceof MergeIntoHoodieTableCommand merge
          ? merge.copy((MergeIntoTable) FreshScans.of(copy, path, merge.mergeInto()))
          : FreshScans.of(copy, path, plan);
    }
    return plan;
  }

  /** Hudi's rules must run first, or this rule cannot tell which commands are Hudi commands. */
  private void requireHudiExtensionFirst() {
    List<String> extensions =
        Settings.split(spark.sparkContext().getConf().get("spark.sql.extensions", ""));
    int position = extensions.indexOf(ClassNames.EXTENSION);
    if (position >= 0 && position < extensions.indexOf(ClassNames.HUDI_EXTENSION)) {
      throw new GivewayException(
          "Option spark.sql.extensions lists Giveway's extension before Hudi's. Set it to %s,%s."
              .formatted(ClassNames.HUDI_EXTENSION, ClassNames.EXTENSION));
    }
  }
}
