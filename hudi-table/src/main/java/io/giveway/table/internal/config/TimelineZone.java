package io.giveway.table.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.runtime.Registry;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The time zone in which this JVM names instants. Hudi keeps one zone for all tables, and never
 * lets an instant time be earlier than the last one of any table. With two zones, a table would get
 * instants that are hours off, or a write would wait for hours. So the first table that is written
 * decides.
 */
public final class TimelineZone {
  private record Claim(HoodieTimelineTimeZone zone, String table) {}

  private TimelineZone() {}

  /** Throws if the table's zone differs from the JVM's first table's. Call it before writing. */
  public static void claim(String table, Settings settings) {
    if (ZoneId.systemDefault().normalized().equals(ZoneOffset.UTC)) {
      return; // Local time is UTC, so the setting makes no difference.
    }
    String key = HoodieTableConfig.TIMELINE_TIMEZONE.key();
    HoodieTimelineTimeZone zone =
        settings.is(key, "UTC") ? HoodieTimelineTimeZone.UTC : HoodieTimelineTimeZone.LOCAL;
    Claim first = firstClaim().compareAndExchange(null, new Claim(zone, table));
    if (first != null && first.zone() != zone) { // guard: one-zone
      throw new GivewayException(
          "Table %s has %s=%s, but this application has written %s, which has %s. Hudi keeps one such zone for a whole JVM, and local time is %s here. Write the two tables in separate applications."
              .formatted(table, key, zone, first.table(), first.zone(), ZoneId.systemDefault()));
    }
    HoodieInstantTimeGenerator.setCommitTimeZone(zone);
  }

  /**
   * Sets Hudi's zone to that of the written tables, which otherwise only Hudi's datasource writer
   * does. Reading a table with another zone does not change it.
   */
  public static void apply() {
    Claim claim = firstClaim().get();
    if (claim != null) {
      HoodieInstantTimeGenerator.setCommitTimeZone(claim.zone());
    }
  }

  private static AtomicReference<@Nullable Claim> firstClaim() {
    return Registry.shared(TimelineZone.class, AtomicReference::new);
  }
}
