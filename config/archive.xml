<?xml version="1.0" encoding="UTF-8"?>
<!-- The archive that users unpack: both jars, the launcher and the manual. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${root}/hudi-utilities/target</directory>
      <outputDirectory>lib</outputDirectory>
      <includes>
        <include>giveway*-bundle.jar</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${root}</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>LICENSE</include>
        <include>config/log4j2.properties</include>
        <include>docs/*</include>
        <include>examples/*</include>
      </includes>
    </fileSet>
  </fileSets>
  <files>
    <file>
      <source>${root}/scripts/giveway</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
  </files>
</assembly>
