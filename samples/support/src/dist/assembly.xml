<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>dist</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>${project.basedir}/../support/src/dist/launcher.sh</source>
      <outputDirectory>bin</outputDirectory>
      <destName>${project.artifactId}</destName>
      <filtered>true</filtered>
      <lineEnding>unix</lineEnding>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.basedir}/../support/src/dist/jvm.options</source>
      <outputDirectory>lib</outputDirectory>
      <filtered>true</filtered>
      <fileMode>0644</fileMode>
    </file>
  </files>
  <fileSets>
    <!-- A sample's own additions, such as a plugins folder. -->
    <fileSet>
      <directory>${project.basedir}/src/main/dist</directory>
      <outputDirectory/>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <!-- 25 MB that the SDK never loads. -->
      <excludes>
        <exclude>io.kubernetes:client-java-proto</exclude>
        <exclude>io.kubernetes:client-java-api-fluent</exclude>
        <exclude>com.google.protobuf:protobuf-java</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
