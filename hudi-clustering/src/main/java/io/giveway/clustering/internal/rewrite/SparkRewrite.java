package io.giveway.clustering.internal.rewrite;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.HudiClustering;
import io.giveway.table.internal.shim.Tasks;
import io.giveway.table.internal.table.InstantSchema;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieSparkTable;

/** Rewrites a plan's groups by column where it can, and the rest with the execution strategy. */
public class SparkRewrite implements Rewrite {
  /** Hudi's row writer reads with the table's newest schema, whatever schema it is given. */
  private static final String ROW_WRITER = "hoodie.datasource.write.row.writer.enable";

  private final GuardedTable table;
  private final Plan plan;
  private final InstantSchema schema;

  private final Tasks tasks;

  private final boolean dropsColumn;
  private final ColumnRewrite columns;
  private boolean written;
  private boolean usedHudi;

  public SparkRewrite(GuardedTable table, Plan plan) {
    Timeline now = table.timeline();
    this.schema = InstantSchema.at(now, plan.id());
    this.dropsColumn = schema.lacksWrittenColumn(now, plan.id());
    HoodieWriteConfig config = schema.configure(table.config());
    if (!schema.isNewest(now)) {
      config.setValue(ROW_WRITER, "false");
    }
    this.table = new GuardedTable(table.context(), config);
    this.plan = plan;
    this.columns = new ColumnRewrite(this.table, plan, schema);

    this.tasks = Tasks.follow(table.context(), table.config().getBasePath());
  }

  @Override
  public RewrittenFiles write() {
    HoodieWriteConfig config = table.config();
    HoodieSparkTable<Object> hudi = table.hudi(table.timeline());
    checkIndex(hudi);
    HudiClustering stock = new HudiClustering(hudi, plan.id());
    ColumnRewrite.Result sorted = columns.write(hudi);
    usedHudi = !sorted.left().isEmpty();
    List<HoodieWriteStat> stats = new ArrayList<>(sorted.written());
    if (usedHudi) {
      stock.start(
          HoodieClusteringPlan.newBuilder(plan.content()).setInputGroups(sorted.left()).build());
    }
    boolean mayHaveMisread =
        usedHudi
            && config.getBooleanOrDefault(ROW_WRITER, true)
            && !schema.isNewest(table.timeline());
    Map<String, List<String>> replaced = stock.finish(plan.content(), stats);
    written = true;
    tasks.close(); // The jobs of the commit or the rollback are not to be cancelled.
    return new RewrittenFiles(
        stats,
        replaced,
        now -> {
          InstantSchema readers = InstantSchema.at(now, plan.id());
          return readers.misreads(schema)
              || dropsColumn
              || (mayHaveMisread && readers.internal().isPresent());
        });
  }

  /** Throws if the index lives outside the table, and so cannot follow a plan's rollback. */
  public static void checkIndex(HoodieSparkTable<?> hudi) {
    if (!hudi.getConfig().getIndexClass().isEmpty() && !hudi.getIndex().isImplicitWithStorage()) {
      throw new GivewayException(
          "Option hoodie.index.class names an index outside the table, which cannot follow a plan that is rolled back. Use a simple, bloom or record index.");
    }
  }

  /** After {@link #write}: whether no group needed Hudi's execution strategy. */
  public boolean sortedByColumn() {
    return written && !usedHudi;
  }

  @Override
  public void cancel() {
    columns.cancel();
    tasks.cancel();
  }

  @Override
  public boolean stop() {
    if (written) {
      return true;
    }
    tasks.cancel();
    return HudiClustering.joinSubmitters() && tasks.stop();
  }

  @Override
  public void close() {
    tasks.close();
    HudiClustering.releaseCachedData(table.context(), table.config(), plan.id());
  }
}
