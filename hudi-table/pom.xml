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

  <artifactId>hudi-table</artifactId>
  <description>A Hudi table and its writes, with the adapter to Hudi's internals</description>

  <dependencies>
    <dependency>
      <groupId>io.giveway</groupId>
      <artifactId>parquet-columns</artifactId>
      <version>${project.version}</version>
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
