<?xml version="1.0" encoding="UTF-8"?>
<!-- Only fetches Tomcat, in the release line that runs on every JDK from 8 on. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.heapsets</groupId>
  <artifactId>tomcat-walk-through</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-core</artifactId>
      <version>9.0.112</version>
    </dependency>
  </dependencies>

  <build>
    <directory>../../target/tomcat</directory>
    <defaultGoal>dependency:copy-dependencies</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
