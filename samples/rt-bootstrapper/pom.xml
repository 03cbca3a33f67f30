<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.rtb</groupId>
    <artifactId>samples</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>rt-bootstrapper</artifactId>
  <name>rt-bootstrapper</name>
  <description>The Runtime Bootstrapper: adapts Pods to their landscape, and keeps the pull Secret in place.</description>

  <properties>
    <sample.main>dev.rtb.samples.bootstrapper.Bootstrapper</sample.main>
    <image.skip>false</image.skip>
    <sample.plugins>true</sample.plugins>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rtb</groupId>
      <artifactId>sample-support</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rtb</groupId>
      <artifactId>rtb-webhook-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rtb</groupId>
      <artifactId>rtb-controllers</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.java-diff-utils</groupId>
      <artifactId>java-diff-utils</artifactId>
      <version>4.18</version>
    </dependency>
    <dependency>
      <groupId>dev.rtb</groupId>
      <artifactId>rtb-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.rtb</groupId>
      <artifactId>fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The jar that a test drops into plugins/. -->
    <dependency>
      <groupId>dev.rtb</groupId>
      <artifactId>custom-mutator</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
