package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A Hudi option that the protocol depends on. Giveway sets the value, and refuses any other. */
public record RequiredHudiOption(String key, String value, String reason) {
  public static final List<RequiredHudiOption> ALL =
      List.of(
          new RequiredHudiOption(
              "hoodie.write.concurrency.mode",
              "OPTIMISTIC_CONCURRENCY_CONTROL",
              "in any other mode Hudi skips the write check before a commit"),
          new RequiredHudiOption(
              "hoodie.clean.failed.writes.policy",
              "LAZY",
              "a pending write must be rolled back once it is dead, and no sooner"),
          new RequiredHudiOption(
              "hoodie.cleaner.policy.failed.writes",
              "LAZY",
              "it is the older name of hoodie.clean.failed.writes.policy"),
          new RequiredHudiOption(
              "hoodie.write.lock.conflict.resolution.strategy",
              ClassNames.CONFLICTS,
              "this class runs the write check before a commit"),
          new RequiredHudiOption(
              "hoodie.metadata.streaming.write.enabled",
              "false",
              "streaming writes to the metadata table bypass the table lock"),
          new RequiredHudiOption(
              "hoodie.clustering.rollback.pending.replacecommit.on.conflict",
              "false",
              "it would roll a plan back while its job is still writing"),
          new RequiredHudiOption(
              "hoodie.clustering.enable.expirations",
              "false",
              "Hudi cannot see a plan's owner, and Giveway removes dead plans itself"),
          new RequiredHudiOption(
              "hoodie.partition.ttl.inline",
              "false",
              "an inline drop fails the write when a plan is pending; use ALTER TABLE ... DROP PARTITION"));

  private static final RequiredHudiOption TIMELINE_SERVER =
      new RequiredHudiOption(
          "hoodie.embed.timeline.server",
          "true",
          "without it, Hudi fails to update the column statistics of a table with a partitioned record index");

  /** Returns the required options for a write with these settings. */
  static List<RequiredHudiOption> of(Settings settings) {
    boolean needsServer =
        settings.is("hoodie.metadata.record.level.index.enable", "true")
            && !settings.is("hoodie.metadata.index.column.stats.enable", "false");
    return needsServer ? Stream.concat(ALL.stream(), Stream.of(TIMELINE_SERVER)).toList() : ALL;
  }

  void check(Settings settings) {
    Optional<String> given = settings.text(key).filter(text -> !text.equalsIgnoreCase(value));
    if (given.isPresent()) {
      throw new GivewayException(
          "Option %s is %s, but Giveway needs %s: %s. Remove the option; Giveway sets it."
              .formatted(key, given.get(), value, reason));
    }
  }
}
