<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.giveway</groupId>
    <artifactId>giveway-hudi-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../config/hudi-parent/pom.xml</relativePath>
  </parent>

  <artifactId>hudi-clustering</artifactId>
  <description>Reject markers, the commit gate, the planner and the strategies</description>

  <properties>
    <!-- The interleavings run long enough to gain from the optimizing compiler. -->
    <test.tuning>-Xmx2g -XX:TieredStopAtLevel=4</test.tuning>
    <!-- They start first, so that the other tests run beside them. -->
    <test.order>reversealphabetical</test.order>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.giveway</groupId>
      <artifactId>hudi-table</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.giveway</groupId>
      <artifactId>hudi-release-1.2.0</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.giveway</groupId>
      <artifactId>hudi-release-1.2.1</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.giveway</groupId>
      <artifactId>hudi-table</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <excludes>
                <exclude>**/*Test.class</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
