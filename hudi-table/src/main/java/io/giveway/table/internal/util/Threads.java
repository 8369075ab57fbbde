package io.giveway.table.internal.util;

import java.util.concurrent.ThreadFactory;

/** Makes Giveway's threads. None of them keeps a JVM alive. */
public final class Threads {
  private Threads() {}

  public static ThreadFactory daemons(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
