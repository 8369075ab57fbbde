package io.giveway.utilities.internal.cluster;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.ClusteringMode;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.config.LockChoice;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.TableCommand;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The {@code cluster} command, with the flags of Hudi's {@code HoodieClusteringJob}. */
@CommandLine.Command(
    name = "cluster",
    description = "Schedule and run clustering plans. They give way to writes.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:each plan committed or gave way, or there was none",
      "1:a plan failed",
      "2:invalid flags or options",
      "3:a plan gave way, and --fail-on-reject is set"
    })
public final class ClusterCommand extends TableCommand {
  private static final List<String> MODES =
      List.of("execute", "schedule", "scheduleAndExecute", "purge_pending_instant");

  @Option(
      names = {"--table-name", "-tn"},
      paramLabel = "NAME",
      description = "Names the Spark application.")
  String tableName = "table";

  @Option(
      names = {"--mode", "-m"},
      paramLabel = "MODE",
      description = "execute (the default), schedule, scheduleAndExecute or purge_pending_instant.")
  @Nullable String mode;

  @Option(
      names = {"--instant-time", "-it"},
      paramLabel = "INSTANT",
      description = "The one plan to execute or purge. Default: every pending plan.")
  @Nullable String instant;

  @Option(
      names = {"--schedule", "-sch"},
      description = "The same as --mode schedule.")
  boolean schedule;

  @Option(names = "--fail-on-reject", description = "Exit with 3 if a plan gave way.")
  boolean failOnReject;

  @Option(
      names = {"--retry", "-rt"},
      paramLabel = "N",
      description = "How many times a failed plan is scheduled and run again. Default: 0.")
  int retries;

  @Option(
      names = {"--retry-last-failed-job", "-rc"},
      arity = "0..1",
      paramLabel = "BOOLEAN",
      description =
          "Treat a plan that stock Hudi has started as dead, and run it again. With scheduleAndExecute, no new round is scheduled after a dead plan.")
  boolean retryLastFailed;

  @Option(
      names = {"--job-max-processing-time-ms", "-jt"},
      paramLabel = "MS",
      description =
          "With -rc: the age from which a plan that stock Hudi started counts as dead. Default: 0.")
  long maxProcessingMs;

  @Option(
      names = {"--parallelism", "-pl"},
      paramLabel = "N",
      description = "The default for Hudi's hoodie.*.shuffle.parallelism options.")
  @Nullable Integer parallelism;

  @Option(
      names = {"--spark-master", "-ms"},
      paramLabel = "URL",
      description = "Default: the master of spark-submit, or else local[*].")
  @Nullable String master;

  @Option(
      names = {"--spark-memory", "-sm"},
      paramLabel = "SIZE",
      description = "The memory of an executor, such as 4g.")
  @Nullable String memory;

  @Option(
      names = {"--enable-hive-support", "-ehs"},
      arity = "0..1",
      paramLabel = "BOOLEAN",
      description = "Start Spark with the Hive catalog.")
  boolean hive;

  @Option(
      names = {"--skip-clean", "-sc"},
      arity = "0..1",
      fallbackValue = "true",
      paramLabel = "BOOLEAN",
      description = "Default: true, as in Hudi. With false, the job cleans after clustering.")
  boolean skipClean = true;

  @Override
  public Integer call() {
    String chosen =
        choice(
            "--mode", Objects.requireNonNullElse(mode, schedule ? "schedule" : "execute"), MODES);
    TableSetup setup = setup();
    GuardedTable local = GuardedTable.open(localContext(), setup);
    boolean hasPlansAhead = Strategy.of(local).schedulesAhead();
    if (!hasPlansAhead && chosen.equals("execute") && instant == null) {
      chosen = "scheduleAndExecute"; // Catch-up creates a plan only after sorting the files.
    }
    if (chosen.startsWith("schedule")) {
      if (instant != null) {
        print("--instant-time has no effect in mode " + chosen);
      }
      if (!hasPlansAhead && chosen.equals("schedule")) {
        print(
            "nothing to schedule: with the catch-up strategy, the job that executes makes the plans");
        return Launch.OK;
      }
    } else if (plans(local).isEmpty()) {
      print("no pending plan");
      return Launch.OK;
    }
    try (JobSpark spark = new JobSpark("clustering-" + tableName, sparkFlags())) {
      GuardedTable table = GuardedTable.open(spark.context(setup.path()), setup);
      ClusterJob job =
          new ClusterJob(
              table,
              retries,
              retryLastFailed ? Optional.of(Duration.ofMillis(maxProcessingMs)) : Optional.empty(),
              this::print);
      int commits = ClusteringMode.of(setup.settings()).commits(setup.settings());
      switch (chosen) {
        case "schedule" -> job.schedule(commits);
        case "execute" -> plans(table).forEach(instant == null ? job::execute : job::executeNamed);
        case "scheduleAndExecute" -> job.scheduleAndExecute(commits);
        default -> job.purge(plans(table));
      }
      if (!skipClean && job.any(PlanOutcome.Kind.COMMITTED)) {
        job.clean();
      }
      if (job.failed()) {
        return Launch.FAILED;
      }
      return failOnReject && job.any(PlanOutcome.Kind.GAVE_WAY) ? Launch.GAVE_WAY : Launch.OK;
    }
  }

  private TableSetup setup() {
    if (retries < 0 || maxProcessingMs < 0 || (parallelism != null && parallelism < 1)) {
      throw new GivewayException(
          "--retry and --job-max-processing-time-ms must be 0 or more, and --parallelism 1 or more.");
    }
    Map<String, String> options = options();
    if (parallelism != null) {
      for (String operation : List.of("insert", "upsert", "bulkinsert", "delete")) {
        options.putIfAbsent("hoodie." + operation + ".shuffle.parallelism", parallelism.toString());
      }
    }
    TableSetup setup = TableSetup.ofJob(path(), hadoop(), options);
    LockChoice.requireShared(setup.settings());
    OptionValidator.checkClusterable(setup.settings());
    return setup;
  }

  private List<String> plans(GuardedTable table) {
    Timeline now = table.timeline();
    List<String> pending = now.plans().stream().map(Plan::id).toList();
    if (instant == null) {
      return pending;
    }
    boolean known =
        pending.contains(instant)
            || table.history().plans().contains(instant)
            || now.find(instant).filter(now::isCommittedPlan).isPresent();
    if (!known) {
      throw new GivewayException(
          "--instant-time %s matches no clustering plan of this table. %s"
              .formatted(
                  instant,
                  pending.isEmpty()
                      ? "None is pending; make one with --mode schedule."
                      : "Use one of the pending plans (%s), or leave the flag out."
                          .formatted(String.join(", ", pending))));
    }
    return List.of(instant);
  }

  private Map<String, String> sparkFlags() {
    Map<String, String> flags = new HashMap<>();
    Optional.ofNullable(master).ifPresent(url -> flags.put("spark.master", url));
    Optional.ofNullable(memory).ifPresent(size -> flags.put("spark.executor.memory", size));
    if (hive) {
      flags.put("spark.sql.catalogImplementation", "hive");
    }
    return flags;
  }
}
