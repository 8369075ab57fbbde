package io.giveway.clustering.internal.write;

import java.lang.reflect.Field;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.heartbeat.HoodieHeartbeatClient;
import org.jspecify.annotations.Nullable;

/**
 * Reports each instant that a write client starts. Hudi tells nobody, and a write that fails early
 * closes its client and forgets the instant. But every start puts the instant into the client's map
 * of heartbeats, so this class stands in for that map.
 */
final class InstantSpy extends ConcurrentHashMap<String, Object> {
  private static final long serialVersionUID = 1L;

  private final transient Consumer<String> started;

  private InstantSpy(Consumer<String> started) {
    this.started = started;
  }

  static void attach(BaseHoodieClient client, Consumer<String> started) {
    try {
      Field heartbeats = HoodieHeartbeatClient.class.getDeclaredField("instantToHeartbeatMap");
      heartbeats.setAccessible(true);
      heartbeats.set(client.getHeartbeatClient(), new InstantSpy(started));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Hudi's heartbeat client differs from that of 1.2.0", e);
    }
  }

  @Override
  public @Nullable Object put(String instant, Object heartbeat) {
    started.accept(instant);
    return super.put(instant, heartbeat);
  }
}
