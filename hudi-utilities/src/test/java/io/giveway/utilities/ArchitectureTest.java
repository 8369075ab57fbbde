package io.giveway.utilities;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.domain.properties.HasName;
import com.tngtech.archunit.core.domain.properties.HasOwner;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.giveway.testing.Golden;
import io.giveway.utilities.internal.cli.Launch;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieWriteConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The directions between packages, and the public API. */
class ArchitectureTest {
  private static final String JOBS = "io.giveway.utilities.internal.";

  /** The packages and classes whose job is to extend a part of Hudi or Spark. */
  private static final String EXCEPTIONS =
      ".*\\.(merge|index|warm|smallbatch|rewrite|changes|catchup|commands|read)\\..*|.*\\.(WriteHeartbeats|CleanerHeartbeats|TableWipe|SinkOptions|QuerySink|TableSink|FileSinkProvider|Counters)(\\$.*)?";

  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
          .importPackages("io.giveway");

  @Test
  void modulesPointDownwards() {
    noClasses()
        .that()
        .resideInAPackage("io.giveway.clustering..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.giveway.spark..", "io.giveway.utilities..", "org.apache.spark.sql..streaming..")
        .check(SOURCE);
    noClasses()
        .that()
        .resideInAPackage("io.giveway.spark..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.giveway.utilities..")
        .check(SOURCE);
  }

  /** Each package may use those before it. docs/architecture.md lists them in the same order. */
  @ParameterizedTest
  @CsvSource({
    "clustering, util shim disk config lock timeline state table protocol columns merge index warm"
        + " smallbatch write planning rewrite changes catchup rounds",
    "spark, shim support service partition rolling write ingest query exactlyonce tablesink"
        + " filesink read admin commands",
    "utilities, shim config rows format table debezium cli source streamer verify cluster admin demo"
  })
  void packagesAreInLayers(String module, String order) {
    String root = "io.giveway." + module + ".internal.";
    List<String> layers = List.of(order.split(" "));
    assertThat(SOURCE.getPackage(root.substring(0, root.length() - 1)).getSubpackages())
        .extracting(JavaPackage::getRelativeName)
        .containsExactlyInAnyOrderElementsOf(layers);
    for (int i = 1; i < layers.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(
              layers.stream().limit(i).map(name -> root + name + "..").toArray(String[]::new))
          .should()
          .dependOnClassesThat()
          .resideInAPackage(root + layers.get(i) + "..")
          .check(SOURCE);
    }
  }

  @Test
  void onlyShimsAndTheNamedExceptionsUseInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..shim..", "..hooks..", "io.giveway.bench..")
        .and()
        .haveNameNotMatching(EXCEPTIONS)
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                    "org.apache.spark.scheduler..",
                    "org.apache.spark.deploy..",
                    "org.apache.spark.metrics..",
                    "org.apache.spark.sql.catalyst..",
                    "org.apache.spark.sql.execution..",
                    "org.apache.spark.sql.internal..",
                    "org.apache.spark.sql.hudi..",
                    "org.apache.hudi.table.action..",
                    "org.apache.hudi.table.marker..",
                    "org.apache.hudi.client.heartbeat..",
                    "org.apache.hudi.client.utils..",
                    "org.apache.hudi.internal..")
                .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("InternalRow"))))
        .check(SOURCE);
  }

  @Test
  void onlyShimsUseReflection() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..shim..", "io.giveway.bench..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.lang.reflect..", "org.apache.commons.lang3.reflect..")
        .orShould()
        .dependOnClassesThat()
        .haveSimpleName("ReflectionUtils")
        .orShould()
        .callMethodWhere(
            JavaCall.Predicates.target(HasName.Predicates.name("forName"))
                .and(
                    JavaCall.Predicates.target(
                        HasOwner.Predicates.With.owner(
                            JavaClass.Predicates.equivalentTo(Class.class)))))
        .check(SOURCE);
  }

  /**
   * Spark's own libraries look for classes on its class path, and so miss those of {@code --jars}.
   */
  @Test
  void objectsAreDeserializedInOnePlace() {
    noClasses()
        .that()
        .doNotHaveSimpleName("TaskValues")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("SerializationUtils")
        .orShould()
        .callConstructor(ObjectInputStream.class, InputStream.class)
        .check(SOURCE);
  }

  /** The configuration of a table service has no hook that would guard a plain client's cleaner. */
  @Test
  void noPlainWriteClientIsBuilt() {
    noClasses()
        .that()
        .areNotAssignableTo(SparkRDDWriteClient.class)
        .and()
        .resideOutsideOfPackage("io.giveway.bench..")
        .should()
        .callConstructor(
            SparkRDDWriteClient.class, HoodieEngineContext.class, HoodieWriteConfig.class)
        .check(SOURCE);
  }

  @Test
  void timeComesFromOneClock() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.giveway.bench..")
        .and()
        .haveNameNotMatching(".*\\.GivewayClock.*")
        .should()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .check(SOURCE);
  }

  @Test
  void sourcesAreKnownOnlyAsServices() {
    noClasses()
        .that()
        .resideOutsideOfPackage(JOBS + "source.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(JOBS + "source.*")
        .check(SOURCE);
  }

  @Test
  void utilitiesUseInternalsOnlyInTheirShim() {
    noClasses()
        .that()
        .resideInAPackage(JOBS + ".")
        .and()
        .resideOutsideOfPackage(JOBS + "shim")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                    "org.apache.spark.sql.catalyst..",
                    "org.apache.spark.sql.execution..",
                    "org.apache.spark.sql.internal..",
                    "org.apache.spark.unsafe..",
                    "org.apache.spark.deploy..",
                    "org.apache.hudi",
                    "org.apache.hudi.common.util..",
                    "java.lang.reflect..")
                .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("Option"))))
        .check(SOURCE);
  }

  @Test
  void onlyTheCommandLineExits() {
    noClasses()
        .that()
        .doNotHaveFullyQualifiedName(Launch.class.getName())
        .should()
        .callMethod(System.class, "exit", int.class)
        .check(SOURCE);
  }

  /** Lines may be added to the list, and never changed or removed. */
  @Test
  void publicApiIsAsReleased() throws IOException {
    Golden.assertMatches(
        "config/api.txt",
        SOURCE.stream()
            .filter(type -> !type.getPackageName().matches(".*\\.(internal|hooks|bench)\\b.*"))
            .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
            .map(JavaClass::reflect)
            .flatMap(ArchitectureTest::signatures)
            .sorted()
            .collect(Collectors.joining("\n", "", "\n")));
  }

  private static Stream<String> signatures(Class<?> type) {
    Stream<String> members =
        Stream.<Member[]>of(
                type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
            .flatMap(Arrays::stream)
            .filter(
                member ->
                    !member.isSynthetic()
                        && (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
            .map(Object::toString);
    return Stream.concat(Stream.of(type.toGenericString()), members);
  }
}
