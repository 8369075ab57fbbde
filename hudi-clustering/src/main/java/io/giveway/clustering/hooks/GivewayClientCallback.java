package io.giveway.clustering.hooks;

import io.giveway.clustering.internal.config.Platform;
import io.giveway.clustering.internal.config.Refusals;
import io.giveway.clustering.internal.write.WriteAttempt;
import java.util.Optional;
import org.apache.hudi.callback.HoodieClientInitCallback;
import org.apache.hudi.client.BaseHoodieClient;

/** Sees every client that Hudi builds for a guarded table, before it has written anything. */
public final class GivewayClientCallback implements HoodieClientInitCallback {
  @Override
  public void call(BaseHoodieClient client) {
    Optional<WriteAttempt> attempt = WriteAttempt.of(client.getConfig());
    if (attempt.isPresent()) {
      attempt.get().adopt(client);
    } else if (!Platform.isExtensionInstalled()) {
      throw Refusals.missingExtension(client.getConfig().getBasePath());
    }
  }
}
