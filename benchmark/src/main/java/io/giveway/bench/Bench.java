package io.giveway.bench;

import io.giveway.utilities.internal.cli.BaseCommand;
import io.giveway.utilities.internal.cli.Launch;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** {@code scripts/giveway bench}. Each measurement runs in a JVM of its own. */
@CommandLine.Command(
    name = "giveway bench",
    sortOptions = false,
    description =
        "Measure Giveway against stock Hudi and its peers, and write report.md and charts.")
public final class Bench extends BaseCommand {
  /** The name suffix of the folder that holds a trial's table and checkpoint. */
  static final String SCRATCH = ".scratch";

  @CommandLine.Mixin TrialFlags flags = new TrialFlags();

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description =
          "Any of recent, uniform, wide, large, recent-s3, small, long, big, steady, tenfold and clustering; or none. Default: all, and recent-s3 only with --s3-endpoint.")
  @Nullable List<String> workloads;

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description =
          "The systems to measure, such as giveway,hudi-async,delta,iceberg-mor. Default: depends on the workload.")
  @Nullable List<String> contenders;

  @Option(
      names = "--targets",
      description = "Run only the trials that the table of targets needs, and no probes.")
  boolean targets;

  @Option(
      names = "--passes",
      split = ",",
      paramLabel = "NAME",
      description =
          "What to measure: time, count (storage calls and heap), or both. Default: depends on the workload.")
  @Nullable List<String> passes;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Trials of each contender on each workload. Default: 3.")
  int runs = 3;

  @Option(
      names = "--probes",
      split = ",",
      paramLabel = "NAME",
      description =
          "Further measurements: planning, backlog, files, reading, chain, tables and s3; or none. Default: the first three.")
  @Nullable List<String> probes;

  @Option(
      names = "--kafka-servers",
      paramLabel = "HOST:PORT",
      description =
          "Kafka brokers that create topics automatically. The probe chain then also measures a mirror of Debezium's events.")
  String kafka = "";

  public static void main(String[] args) {
    Launch.main(() -> new Bench(), args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Input> inputs = inputs();
    List<String> usual = targets ? List.of() : List.of("planning", "backlog", "files");
    List<Probe> further =
        choose("--probes", Objects.requireNonNullElse(probes, usual), Probe.values(), Probe::label);
    if (further.contains(Probe.S3)
        || inputs.stream().anyMatch(input -> input.workload() == Workload.RECENT_S3)) {
      S3Server.require(flags.endpoint);
    }
    flags.dir = Files.createDirectories(flags.dir).toRealPath();
    writeMissing(inputs);
    boolean ok = true;
    for (int run = 1; run <= runs; run++) {
      for (Input input : inputs) {
        for (Pass pass : passes(input.workload())) {
          List<Contender> field = new ArrayList<>(field(input.workload(), pass));
          Collections.rotate(field, 1 - run); // No contender always runs first.
          for (Contender contender : field) {
            ok &= trial(input, contender, pass, run);
          }
        }
      }
    }
    for (Probe probe : further) {
      ok &= probe(probe);
    }
    print(new Report(flags.dir).write());
    ok &=
        Results.in(flags.dir).all().stream()
            .noneMatch(one -> one.contender().isGiveway() && one.wrongRows() > 0);
    return ok ? Launch.OK : Launch.FAILED;
  }

  private List<Input> inputs() {
    List<Workload> chosen =
        workloads == null
            ? Stream.of(Workload.values())
                .filter(one -> one != Workload.RECENT_S3 || !flags.endpoint.isEmpty())
                .toList()
            : choose("--workloads", workloads, Workload.values(), Workload::label);
    return chosen.stream()
        .filter(one -> passes(one).stream().anyMatch(pass -> !field(one, pass).isEmpty()))
        .map(flags::input)
        .toList();
  }

  /** Returns a workload's passes. Storage calls are counted only for streams on local disk. */
  private List<Pass> passes(Workload workload) {
    return (passes == null
            ? workload.passes()
            : choose("--passes", passes, Pass.values(), Pass::label))
        .stream()
            .filter(
                pass ->
                    pass == Pass.TIME
                        || (workload != Workload.RECENT_S3 && workload != Workload.CLUSTERING))
            .toList();
  }

  private List<Contender> field(Workload workload, Pass pass) {
    return (contenders == null
            ? workload.field()
            : choose("--contenders", contenders, Contender.values(), Contender::label))
        .stream().filter(contender -> !targets || Target.needs(workload, pass, contender)).toList();
  }

  /** Writes missing input in a separate JVM, so that this warms up no contender's JVM. */
  private void writeMissing(List<Input> inputs) throws IOException, InterruptedException {
    List<String> missing =
        inputs.stream()
            .filter(input -> !input.isWritten(flags.dir))
            .map(input -> input.workload().label())
            .toList();
    if (!missing.isEmpty()) {
      print("writing the input of " + String.join(", ", missing));
      List<String> args = new ArrayList<>(flags.asArguments());
      args.add("--workload=" + String.join(",", missing));
      java("input", List.of(), Trial.class, args);
    }
    if (!inputs.stream().allMatch(input -> input.isWritten(flags.dir))) {
      throw new IOException("Cannot write the input: see " + flags.dir.resolve("input.log"));
    }
  }

  private boolean trial(Input input, Contender contender, Pass pass, int run)
      throws IOException, InterruptedException {
    String name = Trial.name(input, contender, pass, run);
    Path result = flags.dir.resolve(name + Results.SUFFIX);
    if (Files.exists(result)) {
      return true;
    }
    List<String> args = new ArrayList<>(flags.asArguments());
    args.addAll(
        List.of(
            "--workload=" + input.workload().label(),
            "--contender=" + contender.label(),
            "--pass=" + pass.label(),
            "--run=" + run));
    print("running " + name);
    java(name, jars(contender), Trial.class, args);
    return finish(name, result);
  }

  private boolean probe(Probe probe) throws IOException, InterruptedException {
    Path result = flags.dir.resolve(probe.label() + Report.PROBE);
    if (Files.exists(result)) {
      return true;
    }
    Path scratch = flags.dir.resolve(probe.label() + SCRATCH);
    FileUtils.deleteDirectory(scratch.toFile());
    print("running " + probe.label());
    java(
        probe.label(),
        List.of(),
        Probe.class,
        List.of(probe.name(), flags.endpoint, Files.createDirectories(scratch).toString(), kafka));
    if (Files.exists(scratch.resolve(Trial.RESULT))) {
      Files.move(scratch.resolve(Trial.RESULT), result);
    }
    return finish(probe.label(), result);
  }

  /** Cleans up and rewrites the report, so that an interrupted benchmark still has one. */
  private boolean finish(String name, Path result) throws IOException {
    FileUtils.deleteDirectory(flags.dir.resolve(name + SCRATCH).toFile());
    if (!Files.exists(result)) {
      print("%s has failed: see %s".formatted(name, flags.dir.resolve(name + ".log")));
      return false;
    }
    new Report(flags.dir).write();
    return true;
  }

  private List<String> jars(Contender contender) throws IOException, InterruptedException {
    List<String> jars = new ArrayList<>();
    for (String artifact : contender.artifacts()) {
      Path folder = flags.dir.resolve("peers").resolve(artifact.replace(':', '_'));
      if (!Files.exists(folder)) {
        String copy = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";
        run(
            "peers",
            List.of("mvn", "-B", copy, "-Dartifact=" + artifact, "-DoutputDirectory=" + folder));
      }
      jars.add(folder + "/*");
    }
    return jars;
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
    List<String> classPath = new ArrayList<>(jars);
    classPath.add(0, System.getProperty("java.class.path"));
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), main.getName()));
    command.addAll(args);
    run(name, command);
  }

  private void run(String name, List<String> command) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(flags.dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(flags.dir.resolve(name + ".log").toFile());
    builder
        .environment()
        .putAll(Map.of("SPARK_LOCAL_IP", "127.0.0.1", "AWS_EC2_METADATA_DISABLED", "true"));
    Process process = builder.start();
    Thread onStop = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(onStop);
    try {
      process.waitFor(60, TimeUnit.MINUTES); // Stock Hudi's sink can hang.
    } finally {
      process.destroyForcibly().waitFor();
      Runtime.getRuntime().removeShutdownHook(onStop);
    }
  }

  static <T> List<T> choose(String flag, List<String> names, T[] all, Function<T, String> label) {
    List<String> labels = Stream.of(all).map(label).toList();
    return names.stream()
        .filter(name -> !name.equals("none"))
        .map(name -> all[labels.indexOf(choice(flag, name, labels))])
        .toList();
  }
}
