package io.giveway.bench;

import io.giveway.clustering.GivewayException;
import io.giveway.utilities.internal.cli.BaseCommand;
import io.giveway.utilities.internal.cli.Launch;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine;

/** {@code scripts/giveway bench}. Each measurement runs in a JVM of its own. */
@CommandLine.Command(
    name = "giveway bench",
    sortOptions = false,
    description =
        "Measure Giveway against stock Hudi and its peers, and write report.md and charts.")
public final class Bench extends BaseCommand {
  @CommandLine.Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description =
          "Where results go. Trials that it already has are not run again. Default: bench-results.")
  Path dir = Path.of("bench-results");

  @CommandLine.Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "Some of recent, uniform and large; or none. Default: all.")
  List<String> workloads = Stream.of(Workload.values()).map(Workload::label).toList();

  @CommandLine.Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description = "Such as giveway,hudi-async,delta. Default: all.")
  List<String> contenders = Stream.of(Contender.values()).map(Contender::label).toList();

  @CommandLine.Option(
      names = "--runs",
      paramLabel = "N",
      description = "Trials of each contender on each workload. Default: 3.")
  int runs = 3;

  @CommandLine.Option(
      names = "--probes",
      split = ",",
      paramLabel = "NAME",
      description =
          "Further measurements: planning, backlog, files and s3; or none. Default: the first three.")
  List<String> probes = List.of("planning", "backlog", "files");

  @CommandLine.Option(
      names = "--s3-endpoint",
      paramLabel = "URL",
      description = "For the probe s3: the address that scripts/s3-server prints.")
  String endpoint = "";

  public static void main(String[] args) {
    Launch.main(() -> new Bench(), args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Workload> inputs = choose("--workloads", workloads, Workload.values(), Workload::label);
    List<Contender> field =
        choose("--contenders", contenders, Contender.values(), Contender::label);
    List<Probe> further = choose("--probes", probes, Probe.values(), Probe::label);
    if (further.contains(Probe.S3) && endpoint.isEmpty()) {
      throw new GivewayException(
          "The probe s3 needs --s3-endpoint. Start scripts/s3-server, and give the address that it prints.");
    }
    dir = Files.createDirectories(dir).toRealPath();
    boolean ok = true;
    for (int run = 1; run <= runs; run++) {
      for (Workload workload : inputs) {
        for (Contender contender : field) {
          ok &= trial(workload, contender, run);
        }
      }
    }
    for (Probe probe : further) {
      ok &= measure(probe.label(), Report.PROBE, List.of(), Probe.class, probe.name(), endpoint);
    }
    print(new Report(dir).write());
    return ok ? Launch.OK : Launch.FAILED;
  }

  private boolean trial(Workload workload, Contender contender, int run)
      throws IOException, InterruptedException {
    Path batches = dir.resolve("input").resolve(workload.label());
    if (!Files.exists(batches.resolve("batch-%02d.parquet".formatted(Workload.BATCHES - 1)))) {
      FileUtils.deleteDirectory(batches.toFile());
      java("input", List.of(), Trial.class, List.of(workload.name(), batches.toString()));
    }
    List<String> jars = new ArrayList<>();
    for (String artifact : contender.artifacts()) {
      Path folder = dir.resolve("peers").resolve(artifact.replace(':', '_'));
      if (!Files.exists(folder)) {
        run(
            "peers",
            List.of(
                "mvn",
                "--batch-mode",
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
                "-Dartifact=" + artifact,
                "-DoutputDirectory=" + folder));
      }
      jars.add(folder + "/*");
    }
    return measure(
        "%s_%s_%d".formatted(workload.label(), contender.label(), run),
        Report.TRIAL,
        jars,
        Trial.class,
        workload.name(),
        batches.toString(),
        contender.name());
  }

  /** The main class gets a folder as its last argument, and leaves its result there. */
  private boolean measure(
      String name, String suffix, List<String> jars, Class<?> main, String... args)
      throws IOException, InterruptedException {
    Path result = dir.resolve(name + suffix);
    if (Files.exists(result)) {
      return true;
    }
    print("running " + name);
    Path scratch = Files.createTempDirectory(dir, "scratch");
    try {
      java(
          name, jars, main, Stream.concat(Stream.of(args), Stream.of(scratch.toString())).toList());
      if (Files.exists(scratch.resolve(Trial.RESULT))) {
        Files.move(scratch.resolve(Trial.RESULT), result);
        return true;
      }
      print("%s has failed: see %s".formatted(name, dir.resolve(name + ".log")));
      return false;
    } finally {
      FileUtils.deleteDirectory(scratch.toFile());
    }
  }

  private void java(String name, List<String> jars, Class<?> main, List<String> args)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx4g"));
    if (main == Probe.class) {
      command.addAll(List.of("-XX:+UseSerialGC", "-Xms4g", "-Xmn3g"));
    }
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            Stream.concat(Stream.of(System.getProperty("java.class.path")), jars.stream())
                .collect(Collectors.joining(File.pathSeparator)),
            main.getName()));
    command.addAll(args);
    run(name, command);
  }

  private void run(String name, List<String> command) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve(name + ".log").toFile());
    builder
        .environment()
        .putAll(Map.of("SPARK_LOCAL_IP", "127.0.0.1", "AWS_EC2_METADATA_DISABLED", "true"));
    Process process = builder.start();
    try {
      process.waitFor(30, TimeUnit.MINUTES); // Stock Hudi's sink can hang.
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private static <T> List<T> choose(
      String flag, List<String> names, T[] all, Function<T, String> label) {
    return names.stream()
        .filter(name -> !name.equals("none"))
        .map(
            name ->
                Stream.of(all)
                    .filter(one -> label.apply(one).equals(name))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            new GivewayException(
                                "%s lists %s. Use some of: %s."
                                    .formatted(
                                        flag,
                                        name,
                                        Stream.of(all)
                                            .map(label)
                                            .collect(Collectors.joining(", "))))))
        .toList();
  }
}
