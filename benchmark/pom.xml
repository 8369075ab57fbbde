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

  <artifactId>benchmark</artifactId>
  <description>The benchmark. It is no part of the bundles.</description>

  <dependencies>
    <dependency>
      <groupId>io.giveway</groupId>
      <artifactId>hudi-utilities</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <id>bench</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/giveway-bench.jar</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
