<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.heapsets</groupId>
    <artifactId>heapsets-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>heapsets-gradle-plugin</artifactId>
  <description>Holds every test JVM against the memory budgets of a set file</description>

  <dependencies>
    <dependency>
      <groupId>dev.heapsets</groupId>
      <artifactId>heapsets</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- Gradle may rewrite the classes of a plugin's dependencies, so test JVMs get an untouched copy of the jar. -->
      <resource>
        <directory>../api/target</directory>
        <includes>
          <include>heapsets.jar</include>
        </includes>
        <targetPath>dev/heapsets/gradle</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Gradle's API is in no repository. scripts/package lists the jars of an installed Gradle. -->
          <compilerArgs combine.children="append">
            <arg>-Xlint:-path,-classfile</arg>
            <arg>-classpath</arg>
            <arg>${project.basedir}/../api/target/classes${path.separator}${heapsets.gradleJars}</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
