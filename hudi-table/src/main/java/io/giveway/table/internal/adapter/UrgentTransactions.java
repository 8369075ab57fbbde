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

/** Raises a thread's Spark job priority while it holds the table lock, as writes wait for it. */
public final class UrgentTransactions extends TransactionManager {
  private static final long serialVersionUID = 1L;

  private final transient HoodieEngineContext context;

  @SuppressWarnings("ThreadLocalUsage") // Each lock needs its own stack of saved priorities.
  private final transient ThreadLocal<Deque<JobPriority>> before =
      ThreadLocal.withInitial(ArrayDeque::new);

  private UrgentTransactions(HoodieEngineContext context, TransactionManager stock) {
    super(stock.getLockManager(), stock.isLockRequired());
    this.context = context;
  }

  /** Replaces the client's transaction manager with one that shares its lock. */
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

  /** Hudi also calls this method after {@link #beginStateChange} has failed. */
  @Override
  public void endStateChange(Option<HoodieInstant> instant) {
    Optional.ofNullable(before.get().poll()).ifPresent(JobPriority::restore);
    super.endStateChange(instant);
  }
}
