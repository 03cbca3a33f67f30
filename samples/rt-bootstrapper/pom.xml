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
    <dependency>
      <groupId>org.eclipse.parsson</groupId>
      <artifactId>parsson</artifactId>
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

  <profiles>
    <!-- Runs Jazzer on one target in place of the tests; see docs/fuzzing.md. -->
    <profile>
      <id>fuzz</id>
      <properties>
        <fuzz.target>review</fuzz.target>
        <fuzz.seconds>60</fuzz.seconds>
      </properties>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.6.4</version>
            <executions>
              <execution>
                <id>fuzz</id>
                <phase>test-compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <classpathScope>test</classpathScope>
                  <workingDirectory>${project.build.directory}</workingDirectory>
                  <arguments>
                    <argument>-Xmx512m</argument>
                    <argument>-XX:+UseSerialGC</argument>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>com.code_intelligence.jazzer.Jazzer</argument>
                    <argument>--target_class=dev.rtb.samples.bootstrapper.fuzz.Fuzz</argument>
                    <argument>--target_args=${fuzz.target}</argument>
                    <argument>--instrumentation_includes=dev.rtb.**:com.fasterxml.jackson.core.json.**:org.yaml.snakeyaml.scanner.**</argument>
                    <argument>-max_total_time=${fuzz.seconds}</argument>
                    <argument>-timeout=20</argument>
                    <!-- A finding becomes a regression test; the corpus grows in the seeds' copy. -->
                    <argument>-artifact_prefix=${project.basedir}/src/test/resources/fuzz/${fuzz.target}/</argument>
                    <argument>${project.build.testOutputDirectory}/fuzz/${fuzz.target}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Runs the soak in place of the *IT tests; see docs/reliability.md. -->
    <profile>
      <id>soak</id>
      <properties>
        <it.test>Soak</it.test>
      </properties>
    </profile>
  </profiles>
</project>
