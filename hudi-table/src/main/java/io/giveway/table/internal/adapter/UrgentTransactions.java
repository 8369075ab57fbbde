package io.giveway.table.internal.adapter;

import io.giveway.table.internal.shim.JobPriority;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;

/**
 * Hudi's holds of the table lock. Writes wait for the lock, so its holder's jobs do not come last.
 */
public final class UrgentTransactions extends TransactionManager {
  private static final long serialVersionUID = 1L;

  private final transient HoodieEngineContext context;

  @SuppressWarnings("ThreadLocalUsage") // Each lock has its own holds.
  private final transient ThreadLocal<Deque<JobPriority>> before =
      ThreadLocal.withInitial(ArrayDeque::new);

  private UrgentTransactions(HoodieEngineContext context, TransactionManager stock) {
    super(stock.getLockManager(), stock.isLockRequired());
    this.context = context;
  }

  /** Takes the place of the client's own, and shares its lock. */
  public static void attach(BaseHoodieClient client) {
    ClientFields.setTransactions(
        client,
        new UrgentTransactions(client.getEngineContext(), ClientFields.transactions(client)));
  }

  @Override
  public void beginStateChange(Option<HoodieInstant> instant, Option<HoodieInstant> last) {
    super.beginStateChange(instant, last);
    before.get().push(JobPriority.raise(context));
  }

  /** Hudi also calls it after a beginning that has failed. */
  @Override
  public void endStateChange(Option<HoodieInstant> instant) {
    Optional.ofNullable(before.get().poll()).ifPresent(JobPriority::restore);
    super.endStateChange(instant);
  }
}
