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
 * The time zone in which this JVM names instants. Hudi keeps one for all tables, and never lets an
 * instant time be earlier than the last one of any table. With two zones, a table would get
 * instants that are hours off, or a write would wait for hours. So the first table that is written
 * decides.
 */
public final class TimelineZone {
  private record Claim(HoodieTimelineTimeZone zone, String table) {}

  private TimelineZone() {}

  /** Before a table is written or clustered. Refuses one whose zone is not that of the others. */
  public static void claim(String table, Settings settings) {
    if (ZoneId.systemDefault().normalized().equals(ZoneOffset.UTC)) {
      return; // The two zones are the same.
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
   * Gives Hudi the zone of the tables that are written, which only its datasource writer would do.
   * Looking at a table of another zone changes nothing.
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
