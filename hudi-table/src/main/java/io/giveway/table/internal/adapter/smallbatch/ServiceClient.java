package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.UrgentTransactions;
import io.giveway.table.internal.adapter.heartbeat.CleanerHeartbeats;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieWriteConfig;

/**
 * Hudi's write client for a table service. Its jobs come last unless it has the table lock, and its
 * cleaner spares a write that is committing.
 */
@SuppressWarnings("unchecked") // Inherited from Hudi's raw createTable.
public final class ServiceClient extends SparkRDDWriteClient<Object> {
  private static final long serialVersionUID = 1L;

  public ServiceClient(HoodieEngineContext context, HoodieWriteConfig config) {
    super(context, config);
    UrgentTransactions.attach(this);
    UrgentTransactions.attach(tableServiceClient);
    CleanerHeartbeats.attach(tableServiceClient);
  }
}
