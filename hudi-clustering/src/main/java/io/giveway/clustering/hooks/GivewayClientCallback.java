package io.giveway.clustering.hooks;

import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.table.internal.adapter.Platform;
import io.giveway.table.internal.adapter.heartbeat.CleanerHeartbeats;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.disk.LocalDisk;
import io.giveway.table.internal.write.IndexBuilds;
import io.giveway.table.internal.write.LogCompaction;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.callback.HoodieClientInitCallback;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.BaseHoodieTableServiceClient;
import org.apache.hudi.client.BaseHoodieWriteClient;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.spark.sql.SparkSession;

/** Sets up each client that Hudi builds for a guarded table, before the client writes. */
public final class GivewayClientCallback implements HoodieClientInitCallback {
  @Override
  public void call(BaseHoodieClient client) {
    // Each of Hudi's contexts has its own copy of Spark's configuration.
    Configuration hadoop = client.getEngineContext().getStorageConf().unwrapAs(Configuration.class);
    LocalDisk.useIn(hadoop, client.getConfig().getBasePath());
    if (client.getEngineContext() instanceof HoodieSparkEngineContext spark) {
      SpliceOptions.useIn(
          hadoop,
          SparkSession.getActiveSession()
              .map(SparkSession::sqlContext)
              .getOrElse(spark::getSqlContext));
    }
    SpliceOptions.follow(Settings.of(client.getConfig().getProps()), hadoop);
    if (client instanceof BaseHoodieTableServiceClient) {
      CleanerHeartbeats.attach(client);
      LogCompaction.restrict(client.getEngineContext(), client.getConfig());
    }
    Optional<WriteAttempt> attempt = WriteAttempt.of(client.getConfig());
    if (attempt.isPresent()) {
      attempt.get().adopt(client);
    } else if (!Platform.isExtensionInstalled()) {
      throw OptionValidator.missingExtension(client.getConfig().getBasePath());
    }
    if (client instanceof BaseHoodieWriteClient) { // guard: index-builds
      IndexBuilds.takeOver(client.getEngineContext(), client.getConfig());
    }
  }
}
