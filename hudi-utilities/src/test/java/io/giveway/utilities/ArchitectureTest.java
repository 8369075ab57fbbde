package io.giveway.utilities;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.giveway.clustering.SparkRejectClusteringStrategy;
import io.giveway.clustering.internal.config.ClustersBy;
import io.giveway.table.internal.runtime.Registry;
import io.giveway.testing.Golden;
import io.giveway.testing.Jvm;
import io.giveway.utilities.internal.cli.Launch;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieWriteConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The directions between packages, and the public API. */
class ArchitectureTest {
  private static final String JOBS = "io.giveway.utilities.internal.";

  private static final String ADAPTER = "io.giveway.table.internal.adapter..";
  private static final String HOOKS = "io.giveway.clustering.hooks";

  /** Outside the shims, the packages and classes whose job is to extend a part of Spark. */
  private static final String SPARK_EXTENSIONS =
      ".*\\.(changes|catchup|commands|read)\\..*|.*\\.(GroupSorter|SinkOptions|QuerySink|TableSink|FileSinkProvider|Counters)(\\$.*)?";

  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(
              location ->
                  !location.contains("test-classes")
                      && !location.contains("-tests.jar")
                      && !location.contains("/bench/"))
          .importPackages("io.giveway");

  @ParameterizedTest
  @CsvSource({
    "parquet, org.apache.hudi org.apache.spark scala io.giveway.table io.giveway.clustering",
    "table, io.giveway.clustering.internal io.giveway.spark io.giveway.utilities",
    "clustering, io.giveway.spark io.giveway.utilities org.apache.spark.sql..streaming",
    "spark, io.giveway.utilities"
  })
  void modulesPointDownwards(String module, String unknown) {
    noClasses()
        .that()
        .resideInAPackage("io.giveway." + module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            Stream.of(unknown.split(" ")).map(name -> name + "..").toArray(String[]::new))
        .check(SOURCE);
  }

  /**
   * Also between a module's public classes and its internals, which may use only their exceptions
   * and values.
   */
  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.giveway.(*).internal.(**)").should().beFreeOfCycles().check(SOURCE);
    noClasses()
        .that()
        .resideInAPackage("..internal..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(SparkRejectClusteringStrategy.class)
        .check(SOURCE);
  }

  @Test
  void eachStrategyIsKnownOnlyToItsPublicClass() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.giveway.clustering", "..strategy.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.giveway.clustering.internal.strategy.*")
        .check(SOURCE);
    noClasses()
        .that()
        .doNotHaveSimpleName("Strategies")
        .and()
        .resideOutsideOfPackage("io.giveway.clustering")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ClustersBy.class)
        .check(SOURCE);
  }

  @Test
  void onlyTheAdapterExtendsHudi() {
    assertThat(SOURCE.stream().filter(ArchitectureTest::extendsHudi).map(JavaClass::getPackageName))
        .allMatch(
            name ->
                name.contains(".adapter")
                    || name.equals(HOOKS)
                    || name.equals("io.giveway.clustering"));
  }

  @Test
  void onlyTheAdapterUsesHudisInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ADAPTER, HOOKS)
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                    "org.apache.hudi.table.action..",
                    "org.apache.hudi.table.marker..",
                    "org.apache.hudi.client.heartbeat..",
                    "org.apache.hudi.client.utils..",
                    "org.apache.hudi.internal..",
                    "org.apache.hudi.io.storage..",
                    "org.apache.hudi.common.bloom..")
                .or(JavaClass.Predicates.simpleName("ReflectionUtils"))
                .and(
                    DescribedPredicate.not(JavaClass.Predicates.simpleName("HoodieWriteMetadata"))))
        .check(SOURCE);
  }

  @Test
  void onlyShimsUseSparksInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..shim..", ADAPTER)
        .and()
        .haveNameNotMatching(SPARK_EXTENSIONS)
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                    "org.apache.spark.scheduler..",
                    "org.apache.spark.deploy..",
                    "org.apache.spark.metrics..",
                    "org.apache.spark.sql.catalyst..",
                    "org.apache.spark.sql.execution..",
                    "org.apache.spark.sql.internal..",
                    "org.apache.spark.sql.hudi..")
                .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("InternalRow"))))
        .check(SOURCE);
  }

  @Test
  void onlyTheAdapterAndShimsUseReflection() {
    assertThat(
            SOURCE.stream().filter(ArchitectureTest::usesReflection).map(JavaClass::getPackageName))
        .allMatch(name -> name.contains(".adapter") || name.endsWith(".shim"));
  }

  @Test
  void eachClassThatReachesIntoHudiHasAContractTest() throws IOException {
    Set<String> covered = new HashSet<>();
    for (String module : List.of("hudi-table", "hudi-clustering", "hudi-spark-datasource")) {
      for (File test :
          FileUtils.listFiles(
              Jvm.ROOT.resolve(module + "/src/test").toFile(), new String[] {"java"}, true)) {
        Pattern.compile("@Assumes\\(\\s*by =([^=]*)that =")
            .matcher(Files.readString(test.toPath()))
            .results()
            .forEach(
                found ->
                    covered.addAll(
                        List.of(found.group(1).replaceFirst("^\\W+", "").split("\\W+"))));
      }
    }
    JavaClasses adapter = SOURCE.that(JavaClass.Predicates.resideInAPackage(ADAPTER));

    assertThat(
            adapter.stream()
                .filter(type -> extendsHudi(type) || usesReflection(type))
                .map(type -> type.getName().replaceAll(".*\\.|\\$.*", "")))
        .isSubsetOf(covered);
    assertThat(covered).isSubsetOf(adapter.stream().map(JavaClass::getSimpleName).toList());
  }

  @Test
  void onlyTheRegistryHasStaticState() {
    assertThat(
            SOURCE.stream()
                .flatMap(type -> type.getFields().stream())
                .filter(
                    field ->
                        field.getModifiers().contains(JavaModifier.STATIC)
                            && !field.getModifiers().contains(JavaModifier.SYNTHETIC))
                .filter(
                    field -> !field.getModifiers().contains(JavaModifier.FINAL) || isMutable(field))
                .map(JavaField::getFullName))
        .containsExactly(Registry.class.getName() + ".SHARED");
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
        .should()
        .callConstructor(
            SparkRDDWriteClient.class, HoodieEngineContext.class, HoodieWriteConfig.class)
        .check(SOURCE);
  }

  @Test
  void heartbeatsAndPlansAgeByTheTablesClock() {
    noClasses()
        .that()
        .resideInAnyPackage("..protocol", "..state", "..guard", "..turn", "..adapter.heartbeat")
        .should()
        .callMethod(Instant.class, "now")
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
            .filter(type -> !type.getPackageName().matches(".*\\.(internal|hooks)\\b.*"))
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

  private static boolean extendsHudi(JavaClass type) {
    return Stream.concat(type.getAllRawSuperclasses().stream(), type.getAllRawInterfaces().stream())
        .anyMatch(parent -> parent.getName().matches("org\\..*(\\.hudi\\.|Hoodie).*"));
  }

  private static boolean usesReflection(JavaClass type) {
    return type.getDirectDependenciesFromSelf().stream()
            .anyMatch(
                use ->
                    use.getTargetClass()
                        .getName()
                        .matches("(java|org).*(\\.reflect\\.|ReflectionUtils).*"))
        || type.getMethodCallsFromSelf().stream()
            .anyMatch(call -> call.getTarget().getFullName().startsWith("java.lang.Class.forName"));
  }

  /** By the class of the value, so that a constant list or map passes. */
  private static boolean isMutable(JavaField field) {
    if (!field.getRawType().getName().matches("java\\.util\\..*|.*(Cache|ThreadLocal)")
        || field.getRawType().isEquivalentTo(Pattern.class)) {
      return false;
    }
    Object value = Failable.get(() -> FieldUtils.readStaticField(field.reflect(), true));
    return !value.getClass().getName().matches(".*(Immutable|Unmodifiable|Lambda).*");
  }
}
