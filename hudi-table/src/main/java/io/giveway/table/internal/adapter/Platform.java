package io.giveway.table.internal.adapter;

import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.shim.SparkLine;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;

/** Checks that Giveway supports the Spark and Hudi on the class path. */
public final class Platform {
  private static final String HUDI_POM =
      "META-INF/maven/org.apache.hudi/hudi-common/pom.properties";

  /** The release of Hudi with which the tests of this jar run. */
  public static final String TESTED_HUDI = SparkLine.SPARK.equals("3.5") ? "1.2.0" : "1.2.1";

  private static final String HUDI_BUNDLE =
      "org.apache.hudi:hudi-spark%s-bundle_%s:%s"
          .formatted(SparkLine.SPARK, SparkLine.SCALA, TESTED_HUDI);

  private static final String PREPARED = "the platform is checked";
  private static final String EXTENSION = "the extension is installed";

  /** Giveway's jar for each line of Spark and Scala. */
  private static final Map<String, String> JARS =
      Map.of("3.5 2.12", "giveway-bundle.jar", "4.0 2.13", "giveway-spark4.0-bundle.jar");

  /** The members that the adapter accesses by reflection. A vendor's Hudi 1.2 may lack some. */
  private static final List<String> PRIVATE_MEMBERS =
      List.of(
          "org.apache.hudi.client.BaseHoodieClient#heartbeatClient",
          "org.apache.hudi.client.BaseHoodieClient#txnManager",
          "org.apache.hudi.table.HoodieTable#viewManager",
          "org.apache.hudi.HoodieSparkSqlWriterInternal#metaSync",
          "org.apache.hudi.HoodieIncrementalFileIndex#mergeOnReadIncrementalRelation",
          "org.apache.hudi.MergeOnReadIncrementalRelationV2#queryContext",
          "org.apache.hudi.MergeOnReadIncrementalRelationV2#includedCommits",
          "org.apache.hudi.MergeOnReadIncrementalRelationV1#affectedFilesInCommits",
          "org.apache.hudi.MergeOnReadIncrementalRelationV2#affectedFilesInCommits",
          "org.apache.hudi.MergeOnReadIncrementalRelationV1#fullTableScan",
          "org.apache.hudi.MergeOnReadIncrementalRelationV2#fullTableScan",
          "org.apache.hudi.HoodieFileIndex#indicesSupport",
          "org.apache.spark.sql.execution.datasources.parquet.HoodieFileGroupReaderBasedFileFormat#requiredFilters",
          "org.apache.spark.sql.execution.datasources.parquet.HoodieFileGroupReaderBasedFileFormat#queryTimestamp",
          "org.apache.hudi.cdc.InternalRowToJsonStringConverter#mapper",
          "org.apache.hudi.cdc.HoodieCDCFileIndex#cdcExtractor");

  private Platform() {}

  /**
   * Throws if this jar cannot work with this Spark or Hudi. Call it before any other use of Hudi.
   * It throws a JDK exception, because this class must load with any Hudi or none.
   */
  public static void prepare() {
    if (Registry.flags().contains(PREPARED)) {
      return;
    }
    Optional<String> hudi = hudiVersion();
    requireVersions(
        org.apache.spark.package$.MODULE$.SPARK_VERSION(),
        scala.util.Properties.versionNumberString(),
        hudi);
    // The check takes a second, and the build has already done it for the tested release.
    if (!hudi.equals(Optional.of(TESTED_HUDI))) {
      Set<String> problems =
          Linkage.problems(Platform.class.getClassLoader(), Linkage.ownClasses());
      if (!problems.isEmpty()) {
        throw differs(problems.iterator().next());
      }
    }
    PRIVATE_MEMBERS.forEach(Platform::requireMember);
    requireMember(
        "org.apache.hudi.cdc.CDCFileGroupIterator#" + HudiRelease.current().jsonWritersField());
    pinMetadataSchema();
    Registry.flags().add(PREPARED);
  }

  /** Returns the package of the {@link HudiRelease} that matches the class loader's Hudi. */
  static String releasePackage(ClassLoader hudi) {
    // Test for a class that is new in 1.2.1, since a vendor's version number is unreliable.
    boolean isOld = hudi.getResource("org/apache/hudi/io/MergeContext.class") == null;
    return Platform.class.getPackageName() + (isOld ? ".hudi120" : ".hudi121");
  }

  static HudiRelease loadRelease() throws ReflectiveOperationException {
    String name = releasePackage(Platform.class.getClassLoader()) + ".Adapter";
    return Class.forName(name).asSubclass(HudiRelease.class).getConstructor().newInstance();
  }

  public static void requireVersions(String spark, String scala, Optional<String> hudi) {
    String found = minor(spark) + " " + minor(scala);
    String own = SparkLine.SPARK + " " + SparkLine.SCALA;
    if (!found.equals(own)) {
      throw new UnsupportedOperationException(
          "This jar of Giveway needs Spark %s with Scala %s, but this is Spark %s with Scala %s. %s"
              .formatted(
                  SparkLine.SPARK,
                  SparkLine.SCALA,
                  spark,
                  scala,
                  JARS.containsKey(found)
                      ? "Use " + JARS.get(found) + " instead."
                      : "Use that Spark, or run without Giveway."));
    }
    if (hudi.filter(version -> version.startsWith("1.2.")).isEmpty()) {
      throw new UnsupportedOperationException(
          "Giveway needs Hudi 1.2, but finds %s. Put %s and %s in the same place: both in --jars, or both in $SPARK_HOME/jars."
              .formatted(
                  hudi.map(version -> "Hudi " + version).orElse("no Hudi"),
                  HUDI_BUNDLE,
                  JARS.get(own)));
    }
  }

  /** Throws if Hudi lacks the field or method, given as {@code class#name}. */
  public static void requireMember(String member) {
    String[] parts = member.split("#", 2);
    boolean found;
    try {
      Class<?> type = Class.forName(parts[0], false, Platform.class.getClassLoader());
      found =
          Stream.of(type.getDeclaredFields()).anyMatch(field -> field.getName().equals(parts[1]))
              || Stream.of(type.getDeclaredMethods())
                  .anyMatch(method -> method.getName().equals(parts[1]));
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      found = false;
    }
    if (!found) {
      throw differs("it has no " + member);
    }
  }

  private static UnsupportedOperationException differs(String problem) {
    return new UnsupportedOperationException(
        "Giveway cannot work with this build of Hudi %s: %s. Use %s, or run without Giveway."
            .formatted(hudiVersion().orElse(""), problem, HUDI_BUNDLE));
  }

  /** Records that this JVM sends its writes or plans through Giveway. */
  public static void markExtensionInstalled() {
    Registry.flags().add(EXTENSION);
  }

  public static boolean isExtensionInstalled() {
    return Registry.flags().contains(EXTENSION);
  }

  /**
   * Makes HoodieMetadataPayload cache the metadata table's schema, which Hudi compares by identity.
   * If another instance is cached first, as can happen when a restarted process begins with a table
   * service on the metadata table, every later commit in the JVM fails.
   */
  public static void pinMetadataSchema() {
    try {
      Class.forName("org.apache.hudi.metadata.HoodieMetadataPayload");
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          "This build of Hudi has no HoodieMetadataPayload class. Use " + HUDI_BUNDLE, e);
    }
  }

  private static String minor(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  private static Optional<String> hudiVersion() {
    try (InputStream in = Platform.class.getClassLoader().getResourceAsStream(HUDI_POM)) {
      if (in == null) {
        return Optional.empty();
      }
      Properties pom = new Properties();
      pom.load(in);
      return Optional.ofNullable(pom.getProperty("version"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
