package io.giveway.clustering.internal.config;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.TableOptions;
import java.time.Duration;
import java.util.List;

/** The options of writes and clustering. docs/options.md is generated from their descriptions. */
public final class Options {
  public static final OptionGroup ALL = new OptionGroup();
  public static final Setting<String> STRATEGY =
      ALL.className(
          "hoodie.clustering.updates.strategy",
          ClassNames.STRATEGY,
          "The strategy option. Name this class, `SparkCatchUpClusteringStrategy`, `SparkTakeTurnsStrategy`, `SparkProtectPartitionsStrategy`"
              + " or your own subclass. The default applies once any `hoodie.giveway.*` option is"
              + " set, and in the clustering job.");

  public static final Setting<List<String>> PROTECTED_PARTITIONS =
      ALL.texts(
          TableOptions.PREFIX + "protected.partitions",
          "For `SparkProtectPartitionsStrategy`: the partition paths whose plans win over writes."
              + " `*` matches any text.");

  public static final Setting<Boolean> ASYNC =
      ALL.flag(
          "hoodie.clustering.async.enabled",
          "false",
          "A stream runs its plans on a separate thread, concurrently with its batches.");

  public static final Setting<Integer> ASYNC_COMMITS =
      ALL.count(
          "hoodie.clustering.async.max.commits",
          0,
          4,
          "Commits between two rounds of async or schedule-only clustering.");

  public static final Setting<Boolean> INLINE =
      ALL.flag(
          "hoodie.clustering.inline",
          "false",
          "A write runs its plans after its commit, before it returns.");

  public static final Setting<Integer> INLINE_COMMITS =
      ALL.count(
          "hoodie.clustering.inline.max.commits",
          0,
          4,
          "Commits between two rounds of inline clustering.");

  public static final Setting<Boolean> SCHEDULE_INLINE =
      ALL.flag(
          "hoodie.clustering.schedule.inline",
          "false",
          "A write only schedules plans, for `HoodieClusteringJob` to run.");

  public static final Setting<Integer> PLANS_PER_ROUND =
      ALL.count(
          TableOptions.PREFIX + "round.max.plans",
          1,
          30,
          "The most plans in one round. Each group of the plan strategy is a plan of its own, so"
              + " that a conflict costs one group; if there are more groups, several share a plan.");
  public static final Setting<Integer> MAX_RISK =
      ALL.percent(
          TableOptions.PREFIX + "heat.max.risk.percent",
          50,
          "A file group is left out of a plan if a write is more likely than this to touch it"
              + " before the plan ends. 100 plans everything.");
  public static final Setting<Integer> STARVED_COMMITS =
      ALL.count(
          TableOptions.PREFIX + "starved.after.commits",
          1,
          4,
          "Files that have been too hot to cluster for this many commits count as starved.");
  public static final Setting<Duration> TURN_PAUSE =
      ALL.millis(
          TableOptions.PREFIX + "turns.max.pause.ms",
          1,
          30_000,
          "For the strategies that catch up or take turns: the longest that clustering pauses one write.");
  public static final Setting<Integer> TURN_PERCENT =
      ALL.percent(
          TableOptions.PREFIX + "turns.max.percent",
          25,
          "For the strategies that catch up or take turns: the greatest share of the stream's time for which writes are paused.");

  public static final Setting<Duration> QUIET =
      ALL.millis(
          TableOptions.PREFIX + "quiet.ms",
          1,
          30_000,
          "A stream is quiet once it has had no batch for this long, and for at least three times its"
              + " usual gap between batches. Async clustering then plans the files that were too hot.");
  public static final Setting<Integer> COLUMN_SORT_BYTES =
      ALL.count(
          TableOptions.PREFIX + "column.sort.max.bytes",
          0,
          256 << 20,
          "A clustering group of up to this many bytes is [sorted by"
              + " column](clustering.md#sorting-by-column) in one task. 0 leaves all groups to"
              + " Hudi's Spark jobs.");

  public static final Setting<Duration> GATE_WAIT =
      ALL.millis(
          TableOptions.PREFIX + "gate.max.wait.ms",
          0,
          300_000,
          "How long a finished plan waits for pending writes before it gives way. Set it above your"
              + " longest write.");

  public static final Setting<Integer> GRACE_COMMITS =
      ALL.count(
          TableOptions.PREFIX + "reject.grace.commits",
          0,
          5,
          "For how many further commits a rejected plan that nobody has started keeps its reject marker,"
              + " before a writer removes the plan.");

  public static final Setting<Duration> PLAN_AGE =
      ALL.minutes(
          "hoodie.clustering.expiration.threshold.mins",
          60,
          "The age at which a plan that nobody has started counts as dead, and a writer removes"
              + " it.");

  private Options() {}
}
