<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.rtb</groupId>
    <artifactId>rtb-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>samples</artifactId>
  <name>RTB samples</name>
  <description>Applications assembled from the public SDK API. Never published.</description>
  <packaging>pom</packaging>

  <modules>
    <module>support</module>
    <module>rt-bootstrapper</module>
    <module>etcd-metrics-copier</module>
    <module>runtime-reconciler</module>
    <module>provisioner</module>
    <module>custom-mutator</module>
    <module>spring-host</module>
    <module>demo</module>
  </modules>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- The launcher's JVM settings. JAVA_OPTS comes after them, and wins. -->
    <sample.heap>64m</sample.heap>
    <sample.jvm-flags>-Xmn4m -XX:CICompilerCount=2</sample.jvm-flags>
    <!-- Whether plugins/*.jar is on the class path. -->
    <sample.plugins>false</sample.plugins>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <!-- A sample gets target/dist by naming this plugin and setting the property sample.main. -->
        <plugin>
          <artifactId>maven-assembly-plugin</artifactId>
          <executions>
            <execution>
              <id>dist</id>
              <phase>package</phase>
              <goals>
                <goal>single</goal>
              </goals>
              <configuration>
                <descriptors>
                  <descriptor>${project.basedir}/../support/src/dist/assembly.xml</descriptor>
                </descriptors>
                <finalName>dist</finalName>
                <appendAssemblyId>false</appendAssemblyId>
                <attach>false</attach>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>module-arrows</id>
            <configuration>
              <rules>
                <bannedDependencies>
                  <includes>
                    <include>dev.rtb:*</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
