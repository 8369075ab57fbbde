package io.giveway.table.internal.adapter;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.heartbeat.HoodieHeartbeatClient;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.table.view.FileSystemViewManager;
import org.apache.hudi.table.HoodieTable;

/** Replaces private fields of a Hudi client or table that Hudi offers no way to configure. */
public final class ClientFields {
  private ClientFields() {}

  public static void setHeartbeats(BaseHoodieClient client, HoodieHeartbeatClient heartbeats) {
    set(client, "heartbeatClient", heartbeats);
  }

  public static void setTransactions(BaseHoodieClient client, TransactionManager transactions) {
    set(client, "txnManager", transactions);
  }

  static TransactionManager transactions(BaseHoodieClient client) {
    try {
      return (TransactionManager) FieldUtils.readField(client, "txnManager", true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Unsupported Hudi build: cannot access field txnManager", e);
    }
  }

  public static void setViews(HoodieTable<?, ?, ?, ?> table, FileSystemViewManager views) {
    set(table, "viewManager", views);
  }

  private static void set(Object owner, String name, Object value) {
    try {
      FieldUtils.writeField(owner, name, value, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IllegalStateException("Unsupported Hudi build: cannot access field " + name, e);
    }
  }
}
