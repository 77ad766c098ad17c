<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.heapsets</groupId>
    <artifactId>heapsets-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>dev.heapsets.gradle.plugin</artifactId>
  <packaging>pom</packaging>
  <description>Leads Gradle from the plugin id dev.heapsets to the plugin</description>

  <dependencies>
    <dependency>
      <groupId>dev.heapsets</groupId>
      <artifactId>heapsets-gradle-plugin</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
