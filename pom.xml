<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.giveway</groupId>
  <artifactId>giveway</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <name>Giveway</name>
  <description>Clustering that gives way to ingestion, for Apache Hudi on Spark</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>parquet-columns</module>
    <module>config/hudi-parent</module>
    <module>hudi-table</module>
    <module>hudi-table/releases/1.2.0</module>
    <module>hudi-table/releases/1.2.1</module>
    <module>hudi-clustering</module>
    <module>hudi-spark-datasource</module>
    <module>hudi-utilities/bundles</module>
    <module>hudi-utilities</module>
    <module>benchmark</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <root>${maven.multiModuleProjectDirectory}</root>
    <!-- The Spark line. The profile spark4.0 has the other one. -->
    <spark.line>3.5</spark.line>
    <spark.version>3.5.5</spark.version>
    <scala.line>2.12</scala.line>
    <scala.version>2.12.18</scala.version>
    <hudi.version>1.2.0</hudi.version>
    <hadoop.version>3.3.4</hadoop.version>
    <parquet.version>1.13.1</parquet.version>
    <build.folder>target</build.folder>
    <deploy.skip>true</deploy.skip>
    <kafka.version>3.9.1</kafka.version>
    <protobuf.version>3.25.8</protobuf.version>
    <debezium.version>3.1.3.Final</debezium.version>
    <test.jvm>@${root}/config/jvm.options @${root}/config/test-jvm.options ${test.unverified} ${test.pool} ${test.tuning}</test.jvm>
    <test.tuning>-Xms1500m -Xmn800m -Xmx3g</test.tuning>
    <!-- The acceptance suite's cluster and the launcher still verify bytecode. -->
    <test.unverified>-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:-PrintWarnings</test.unverified>
    <!-- A Spark session on tiny tables keeps about one core busy. -->
    <test.forks>2</test.forks>
    <!-- Tests hold threads inside Hudi's parallel streams, and two cores give those a single worker. -->
    <test.pool>-Djava.util.concurrent.ForkJoinPool.common.parallelism=8</test.pool>
    <test.order>alphabetical</test.order>
    <test.seconds>1500</test.seconds>
    <!-- The phase test runs the quick tests, and integration-test all others. See docs/testing.md. -->
    <test.quick>!slow | smoke</test.quick>
    <test.quick.phase>test</test.quick.phase>
    <test.rest>slow &amp; !smoke</test.rest>
    <test.rest.classes>**/*Test.java, **/*IT.java</test.rest.classes>
    <test.excluded>soak</test.excluded>
    <checks.scope>-XepExcludedPaths:.*/target/.*</checks.scope>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- A second implementation of Parquet, to read what the splice writes. -->
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>1.5.6.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <directory>${project.basedir}/${build.folder}</directory>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <createDependencyReducedPom>false</createDependencyReducedPom>
            <relocations>
              <relocation>
                <pattern>picocli</pattern>
                <shadedPattern>io.giveway.shaded.picocli</shadedPattern>
              </relocation>
            </relocations>
            <filters>
              <filter>
                <artifact>*:*</artifact>
                <excludes>
                  <exclude>META-INF/MANIFEST.MF</exclude>
                  <exclude>META-INF/versions/**</exclude>
                </excludes>
              </filter>
            </filters>
            <transformers>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                <mainClass>io.giveway.utilities.Giveway</mainClass>
              </transformer>
              <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                <resource>META-INF/LICENSE</resource>
                <file>${root}/LICENSE</file>
              </transformer>
            </transformers>
          </configuration>
        </plugin>
        <plugin>
          <!-- Only the two bundles are published. -->
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
          <configuration>
            <skip>${deploy.skip}</skip>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.4.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <argLine>${test.jvm}</argLine>
            <forkCount>${test.forks}</forkCount>
            <runOrder>${test.order}</runOrder>
            <excludedGroups>${test.excluded}</excludedGroups>
            <forkedProcessTimeoutInSeconds>${test.seconds}</forkedProcessTimeoutInSeconds>
            <environmentVariables>
              <TZ>UTC</TZ>
              <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
            </environmentVariables>
            <systemPropertyVariables>
              <project.root>${root}</project.root>
              <project.version>${project.version}</project.version>
              <spark.line>${spark.line}</spark.line>
            </systemPropertyVariables>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>${test.quick.phase}</phase>
            <configuration>
              <groups>${test.quick}</groups>
            </configuration>
          </execution>
          <execution>
            <!-- After packaging, since tests named *IT run the bundle. -->
            <id>rest</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>${test.rest}</groups>
              <includes>
                <include>${test.rest.classes}</include>
              </includes>
              <reportNameSuffix>rest</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <id>shims</id>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>src/spark${spark.line}/java</source>
              </sources>
            </configuration>
          </execution>
          <execution>
            <id>test-shims</id>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>src/test/spark${spark.line}/java</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>1.28.0</version>
            </googleJavaFormat>
            <removeUnusedImports/>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Lint for all code, and the type checks for the source. On unless tests are skipped. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!skipTests</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs>
                    <arg>-Werror</arg>
                    <arg>-Xlint:rawtypes,unchecked</arg>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.giveway ${checks.scope}</arg>
                  </compilerArgs>
                  <annotationProcessorPaths>
                    <path>
                      <groupId>com.google.errorprone</groupId>
                      <artifactId>error_prone_core</artifactId>
                      <version>2.42.0</version>
                    </path>
                    <path>
                      <groupId>com.uber.nullaway</groupId>
                      <artifactId>nullaway</artifactId>
                      <version>0.13.2</version>
                    </path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-checkstyle-plugin</artifactId>
            <version>3.6.0</version>
            <configuration>
              <configLocation>${root}/config/checkstyle.xml</configLocation>
              <sourceDirectories>
                <sourceDirectory>${project.basedir}/src</sourceDirectory>
              </sourceDirectories>
              <consoleOutput>true</consoleOutput>
            </configuration>
            <dependencies>
              <dependency>
                <groupId>com.puppycrawl.tools</groupId>
                <artifactId>checkstyle</artifactId>
                <version>12.3.1</version>
              </dependency>
            </dependencies>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Compiles and tests the modules on Spark 4.0. Both jars are built with or without it. -->
    <profile>
      <id>spark4.0</id>
      <properties>
        <spark.line>4.0</spark.line>
        <spark.version>4.0.0</spark.version>
        <scala.line>2.13</scala.line>
        <scala.version>2.13.16</scala.version>
        <hudi.version>1.2.1</hudi.version>
        <hadoop.version>3.4.1</hadoop.version>
        <parquet.version>1.15.2</parquet.version>
        <build.folder>target/spark4.0</build.folder>
      </properties>
    </profile>

    <!-- A test that is named runs, however slow it is. -->
    <profile>
      <id>named-tests</id>
      <activation>
        <property>
          <name>test</name>
        </property>
      </activation>
      <properties>
        <test.quick/>
      </properties>
    </profile>

    <!-- Runs the quick tests with all others, so that each module starts Spark once and not twice. -->
    <profile>
      <id>one-pass</id>
      <properties>
        <test.quick.phase>none</test.quick.phase>
        <test.rest/>
      </properties>
    </profile>

    <!-- Only the long tests: see docs/testing.md. -->
    <profile>
      <id>soak</id>
      <properties>
        <test.seconds>21600</test.seconds>
        <test.quick>soak</test.quick>
        <test.rest>soak</test.rest>
        <test.rest.classes>**/*IT.java</test.rest.classes>
        <test.forks>1</test.forks>
        <test.excluded/>
      </properties>
    </profile>
  </profiles>
</project>
