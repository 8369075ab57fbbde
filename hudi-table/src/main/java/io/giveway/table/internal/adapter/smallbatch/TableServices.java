package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.UrgentTransactions;
import io.giveway.table.internal.adapter.heartbeat.CleanerHeartbeats;
import io.giveway.table.internal.shim.JobPriority;
import java.util.function.Supplier;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.client.SparkRDDTableServiceClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.embedded.EmbeddedTimelineService;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.table.HoodieTable;
import org.jspecify.annotations.Nullable;

/** Hudi's client of table services, whose work under the table lock is kept short. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
final class TableServices extends SparkRDDTableServiceClient<Object> {
  private static final long serialVersionUID = 1L;

  /** The thread that cleans, unless it is rolling a dead write back, which needs the real table. */
  private transient volatile @Nullable Thread cleaning;

  TableServices(
      HoodieEngineContext context,
      HoodieWriteConfig config,
      Option<EmbeddedTimelineService> server) {
    super(context, config, server);
    UrgentTransactions.attach(this);
    CleanerHeartbeats.attach(this);
  }

  HoodieCleanMetadata asCleaner(Supplier<HoodieCleanMetadata> clean) {
    cleaning = Thread.currentThread();
    try {
      return clean.get();
    } finally {
      cleaning = null;
    }
  }

  @Override
  protected boolean rollbackFailedWrites(HoodieTableMetaClient metaClient) {
    Thread cleaner = cleaning;
    cleaning = null;
    // Hudi takes the lock for a rollback in its own way.
    JobPriority before = JobPriority.raise(context);
    try {
      return super.rollbackFailedWrites(metaClient);
    } finally {
      before.restore();
      cleaning = cleaner;
    }
  }

  @Override
  protected HoodieTable<?, HoodieData<HoodieRecord<Object>>, ?, HoodieData<WriteStatus>>
      createTable(
          HoodieWriteConfig config, StorageConfiguration<?> storage, boolean skipValidation) {
    HoodieTable<?, HoodieData<HoodieRecord<Object>>, ?, HoodieData<WriteStatus>> table =
        super.createTable(config, storage, skipValidation);
    return Thread.currentThread().equals(cleaning)
        ? new CleanedTable(config, context, table.getMetaClient())
        : table;
  }
}
