package io.giveway.table.internal.adapter;

import io.giveway.table.internal.shim.OnDriver;
import io.giveway.table.internal.timeline.Timeline;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.client.utils.SparkPartitionUtils;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.model.TableServiceType;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimeGenerator;
import org.apache.hudi.common.util.MarkerUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.cluster.ClusteringPlanActionExecutor;
import org.apache.hudi.table.action.cluster.strategy.PartitionAwareClusteringPlanStrategy;
import org.apache.hudi.table.action.compact.ScheduleCompactionActionExecutor;
import org.apache.hudi.table.action.rollback.RestoreInstantComparatorFactory;
import org.apache.hudi.table.marker.MarkerBasedRollbackUtils;
import org.apache.hudi.table.marker.WriteMarkers;

/** Steps of Hudi's table actions that Hudi does not expose separately. */
public final class HudiActions {
  /** A plan time that makes incremental planning, which reads earlier commits, read them all. */
  private static final String END_OF_TIME = "99999999999999999";

  private static final class Planning<T, I, K, O> extends ClusteringPlanActionExecutor<T, I, K, O> {
    Planning(HoodieTable<T, I, K, O> table) {
      super(table.getContext(), table.getConfig(), table, END_OF_TIME, Option.empty());
    }

    /** Loads the partitions at once. Hudi would query the metadata table for each one. */
    @Override
    public List<String> getPartitions(Object strategy, TableServiceType type) {
      List<String> partitions = super.getPartitions(strategy, type);
      if (strategy instanceof PartitionAwareClusteringPlanStrategy<?, ?, ?, ?> chooser) {
        List<String> matching = chooser.getRegexPatternMatchedPartitions(config, partitions);
        table
            .getHoodieView()
            .loadPartitions(
                chooser.filterPartitionPaths(config, new ArrayList<>(matching)).getLeft());
      }
      return partitions;
    }

    Optional<HoodieClusteringPlan> draft() {
      return createClusteringPlan().toJavaOptional();
    }
  }

  private static final class Compacting<T, I, K, O>
      extends ScheduleCompactionActionExecutor<T, I, K, O> {
    Compacting(HoodieEngineContext context, HoodieTable<T, I, K, O> table, String instant) {
      super(context, table.getConfig(), table, instant, Option.empty(), WriteOperationType.COMPACT);
    }

    /** Loads the partitions at once. Hudi would query the metadata table for each one. */
    @Override
    public List<String> getPartitions(Object strategy, TableServiceType type) {
      List<String> partitions = super.getPartitions(strategy, type);
      table
          .getHoodieView()
          .loadPartitions(
              config
                  .getCompactionStrategy()
                  .filterPartitionPaths(config, new ArrayList<>(partitions))
                  .getLeft());
      return partitions;
    }
  }

  private HudiActions() {}

  /**
   * Requests a compaction of a merge-on-read table, if one is due. The caller holds the table lock.
   * If there is a metadata table, this reads it once and runs no Spark job.
   */
  public static void scheduleCompaction(HoodieTable<?, ?, ?, ?> table) {
    String instant = table.getMetaClient().createNewInstantTime(false);
    try {
      if (table.getMetaClient().getTableConfig().isMetadataTableAvailable()) {
        HoodieEngineContext local = new HoodieLocalEngineContext(table.getStorageConf());
        OnDriver.inSequence(new Compacting<>(local, table, instant)::execute);
      } else {
        table.scheduleCompaction(table.getContext(), instant, Option.empty());
      }
    } finally {
      table.getViewManager().close();
    }
  }

  /** Returns what the plan strategy would cluster. Writes nothing, but changes the config. */
  public static Optional<HoodieClusteringPlan> draftPlan(HoodieTable<?, ?, ?, ?> table) {
    // Plan on the driver: the groups end up there, and a task per partition costs far more.
    table
        .getConfig()
        .setValue(HoodieClusteringConfig.PLAN_GENERATION_USE_LOCAL_ENGINE_CONTEXT, "true");
    return OnDriver.inSequence(new Planning<>(table)::draft);
  }

  /** Returns the files named by an instant's write markers, as paths relative to the table. */
  public static List<String> markedFiles(HoodieTable<?, ?, ?, ?> table, String instant) {
    HoodieStorage storage = table.getStorage();
    StoragePath folder = new StoragePath(table.getMetaClient().getMarkerFolderPath(instant));
    try {
      // Hudi's own listing treats a storage error as "there are no direct write markers".
      List<String> markers =
          MarkerUtils.doesMarkerTypeFileExist(storage, folder)
              ? MarkerBasedRollbackUtils.getAllMarkerPaths(table, table.getContext(), instant, 1)
              : directMarkers(storage, folder);
      return markers.stream().map(WriteMarkers::stripMarkerSuffix).toList();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot list the write markers of " + instant, e);
    }
  }

  private static List<String> directMarkers(HoodieStorage storage, StoragePath folder)
      throws IOException {
    try {
      return storage.listFiles(folder).stream()
          .map(file -> file.getPath().toUri().getPath())
          .filter(path -> path.contains(HoodieTableMetaClient.MARKER_EXTN))
          .map(path -> MarkerUtils.stripMarkerFolderPrefix(path, folder.toUri().getPath()))
          .toList();
    } catch (FileNotFoundException e) {
      if (storage.exists(folder)) {
        throw e;
      }
      return List.of();
    }
  }

  /** Returns the test by which a restore to the commit chooses the instants to undo. */
  public static Predicate<HoodieInstant> undoneByRestore(Timeline now, String commit) {
    HoodieTableMetaClient table = now.metaClient();
    String completed = now.find(commit).map(HoodieInstant::getCompletionTime).orElse(END_OF_TIME);
    HoodieInstant point =
        table
            .getInstantGenerator()
            .createNewInstant(
                HoodieInstant.State.COMPLETED, HoodieTimeline.RESTORE_ACTION, commit, completed);
    Comparator<HoodieInstant> order = RestoreInstantComparatorFactory.createComparator(table);
    return instant -> order.compare(instant, point) > 0;
  }

  /** Returns an instant time that this process has not used yet, without locking or sleeping. */
  public static String unusedInstantTime() {
    TimeGenerator clock =
        new TimeGenerator() {
          @Override
          public long generateTime(boolean skipLocking) {
            return System.currentTimeMillis();
          }

          @Override
          public void consumeTime(boolean skipLocking, Consumer<Long> consumer) {
            consumer.accept(generateTime(skipLocking));
          }
        };
    return HoodieInstantTimeGenerator.createNewInstantTime(false, clock, 0);
  }

  /** Parses a partition path into the values of the partition columns, as Spark types. */
  public static Object[] partitionValues(
      HoodieTableMetaClient table, String partition, HoodieSchema schema) {
    return SparkPartitionUtils.getPartitionFieldVals(
        table.getTableConfig(),
        partition,
        table.getBasePath().toString(),
        schema,
        table.getStorageConf().unwrapAs(Configuration.class));
  }
}
