<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.giveway</groupId>
    <artifactId>giveway-hudi-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../config/hudi-parent/pom.xml</relativePath>
  </parent>

  <artifactId>hudi-release-1.2.0</artifactId>
  <description>The part of the adapter that is compiled against Hudi 1.2.0</description>

  <!-- Both jars hold these classes, so they must name no class of Scala. -->
  <properties>
    <hudi.bundle>hudi-spark3.5-bundle_2.12</hudi.bundle>
    <hudi.version>1.2.0</hudi.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.giveway</groupId>
      <artifactId>hudi-table</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
