package io.giveway.utilities;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.giveway.testing.Golden;
import io.giveway.utilities.internal.cli.Launch;
import java.io.IOException;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The directions between packages, and the public API. */
class ArchitectureTest {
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

  @ParameterizedTest
  @ValueSource(strings = {"clustering", "spark", "utilities"})
  void internalPackagesHaveNoCycles(String module) {
    slices()
        .matching("io.giveway." + module + ".internal.(*)..")
        .should()
        .beFreeOfCycles()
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
