package io.giveway.utilities.internal.admin;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.cli.TableCommand;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine;

/** Prints a table's {@link Status}. */
@CommandLine.Command(
    name = "status",
    sortOptions = false,
    description = "Show plans, small and starved files, and partition commit. Changes nothing.")
public final class StatusCommand extends TableCommand {
  @CommandLine.Option(
      names = "--json",
      order = 1,
      description = "Print one JSON object, for scripts.")
  boolean json;

  @Override
  public Integer call() throws IOException {
    Status status =
        Status.of(
            GuardedTable.open(localContext(), TableSetup.ofReader(path(), hadoop(), options())));
    if (json) {
      print(new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(status));
      return Launch.OK;
    }
    print("%s (%s)".formatted(status.table(), status.enabled() ? "enabled" : "not enabled"));
    section("Pending plans", status.pending().stream().flatMap(StatusCommand::lines).toList());
    section(
        "Recent plans",
        status.recent().stream()
            .map(
                end ->
                    "%s  %-9s  %s"
                        .formatted(end.plan(), end.outcome().replace('_', ' '), end.detail()))
            .toList());
    section(
        "Small files (under " + FileUtils.byteCountToDisplaySize(status.smallFileLimit()) + ")",
        status.partitions().stream()
            .map(
                partition ->
                    "%5d of %-5d  %s"
                        .formatted(
                            partition.smallFiles(),
                            partition.files(),
                            partition.path().isEmpty() ? "(no partition)" : partition.path()))
            .toList());
    if (!status.starved().isEmpty()) {
      section(
          "Starved, since writes keep touching them (SparkTakeTurnsStrategy cures that)",
          status.starved().stream()
              .map(
                  one ->
                      "%5d files for %d s  %s".formatted(one.files(), one.ageSeconds(), one.path()))
              .toList());
    }
    for (Status.Announcing one : status.partitionCommit()) {
      section(
          "Partition commit of writer " + one.writer(),
          List.of(
              "watermark: " + Objects.requireNonNullElse(one.watermark(), "none"),
              "open: " + latest(one.open()),
              "committed: " + latest(one.committed()),
              "waiting for delivery: " + latest(one.waiting())));
    }
    return Launch.OK;
  }

  private static String latest(List<String> partitions) {
    int passed = Math.max(0, partitions.size() - 10);
    return partitions.isEmpty()
        ? "none"
        : String.join(", ", partitions.subList(passed, partitions.size()))
            + (passed == 0 ? "" : " and " + passed + " before them");
  }

  private static Stream<String> lines(Status.Pending plan) {
    String owner =
        plan.owner() == null
            ? "no owner"
            : "%s owner %s".formatted(plan.ownerAlive() ? "live" : "dead", plan.owner());
    return Stream.concat(
        Stream.of(
            "%s  %-9s  %d s old, %d files, %s"
                .formatted(plan.plan(), plan.state(), plan.ageSeconds(), plan.files(), owner)),
        plan.markers().stream()
            .map(
                marker ->
                    "  marker "
                        + marker.name()
                        + (marker.write() == null ? "" : ", by write " + marker.write())));
  }

  private void section(String title, List<String> lines) {
    print("");
    print(title + (lines.isEmpty() ? ": none" : ":"));
    lines.forEach(line -> print("  " + line));
  }
}
