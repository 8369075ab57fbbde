package io.giveway.table.internal.table;

import io.giveway.table.internal.adapter.storage.TimelineStorage;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.shim.JobPriority;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.table.view.FileSystemViewManager;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.table.HoodieSparkTable;

/** A Hudi table with the options of one write or job. It caches no changeable table state. */
public class HudiTable {
  private final HoodieEngineContext context;
  private final HoodieWriteConfig config;
  private final Settings settings;
  private final HoodieStorage storage;

  public HudiTable(HoodieEngineContext context, HoodieWriteConfig config) {
    this.context = context;
    this.config = config;
    this.settings = Settings.of(config.getProps());
    SpliceOptions.follow(settings, context.getStorageConf().unwrapAs(Configuration.class));
    this.storage = HoodieStorageUtils.getStorage(config.getBasePath(), context.getStorageConf());
  }

  public HoodieEngineContext context() {
    return context;
  }

  public HoodieWriteConfig config() {
    return config;
  }

  public Settings settings() {
    return settings;
  }

  public HoodieStorage storage() {
    return storage;
  }

  public Configuration hadoop() {
    return context.getStorageConf().unwrapAs(Configuration.class);
  }

  public TableRuntime runtime() {
    return TableRuntime.of(config.getBasePath(), hadoop());
  }

  public Instant now() {
    return runtime().now();
  }

  public WriterLog writerLog(String writer) {
    return new WriterLog(folder(TableLock.FOLDER + "/writers/" + writer), writer);
  }

  /** Returns the names of the streams and the streamer that have written the table. */
  public List<String> writers() {
    return folder(TableLock.FOLDER + "/writers").names();
  }

  /** Returns a name for this process, for display. */
  public String processName() {
    return "%s (process %s)"
        .formatted(context.getApplicationId(), ManagementFactory.getRuntimeMXBean().getName());
  }

  /** Reads the timeline anew. */
  public Timeline timeline() {
    return new Timeline(TimelineStorage.open(context.getStorageConf(), config));
  }

  /** Returns Hudi's own table object for the timeline. */
  public HoodieSparkTable<Object> hudi(Timeline timeline) {
    return HoodieSparkTable.create(config, context, timeline.metaClient());
  }

  /** Returns the latest slice of each live file group, as Hudi's planner sees them. */
  public Map<HoodieFileGroupId, FileSlice> slices(
      Timeline timeline, Collection<String> partitions) {
    try (HoodieTableFileSystemView view = fileSystemView(timeline)) {
      view.loadPartitions(List.copyOf(partitions));
      return partitions.stream()
          .flatMap(view::getLatestFileSlices)
          .collect(Collectors.toMap(FileSlice::getFileGroupId, slice -> slice));
    }
  }

  /** Opens a view of the table's files that lists them without a Spark job. */
  public HoodieTableFileSystemView fileSystemView(Timeline timeline) {
    return FileSystemViewManager.createInMemoryFileSystemViewWithTimeline(
        new HoodieLocalEngineContext(context.getStorageConf()),
        timeline.metaClient(),
        config.getMetadataConfig(),
        timeline.metaClient().getActiveTimeline().filterCompletedAndCompactionInstants());
  }

  public List<String> partitions(Timeline timeline) {
    return FSUtils.getAllPartitionPaths(context, timeline.metaClient(), config.getMetadataConfig());
  }

  /** Runs an action under the table lock, on the timeline as it is once the lock is held. */
  public <T> T locked(Function<Timeline, T> action) {
    try (TransactionManager lock = new TransactionManager(config, storage)) {
      lock.beginStateChange(Option.empty(), Option.empty());
      try {
        return JobPriority.urgently(context, () -> action.apply(timeline()));
      } finally {
        lock.endStateChange(Option.empty());
      }
    }
  }

  /** Throws if the default lock has been lost. Other providers offer no such check. */
  public void confirmLock() {
    defaultLock().ifPresent(TableLock::confirm);
  }

  /** Returns the default lock, or empty if the table uses another lock provider. */
  public Optional<TableLock> defaultLock() {
    return Optional.of(config.getBasePath())
        .filter(path -> TableOptions.DEFAULT_LOCK.equals(config.getLockProviderClass()))
        .map(path -> TableLock.of(path, hadoop(), settings.get(TableOptions.LOCK_LEASE)));
  }

  /**
   * Returns whether the timeline shows the final outcome of a commit that threw. True only on local
   * disk: a request to a remote store can still take effect after its caller has given up.
   */
  public boolean failuresAreFinal() {
    return storage.getScheme().equals("file");
  }

  public Folder folder(String relative) {
    String base = config.getBasePath();
    return new Folder(storage, FSUtils.constructAbsolutePath(base, relative));
  }
}
