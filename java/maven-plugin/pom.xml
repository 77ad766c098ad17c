<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.heapsets</groupId>
    <artifactId>heapsets-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>heapsets-maven-plugin</artifactId>
  <packaging>maven-plugin</packaging>
  <description>Holds every test JVM against the memory budgets of a set file</description>

  <prerequisites>
    <maven>3.6.3</maven>
  </prerequisites>

  <dependencies>
    <dependency>
      <groupId>dev.heapsets</groupId>
      <artifactId>heapsets</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>3.9.11</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>3.15.1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>3.15.1</version>
        <configuration>
          <goalPrefix>heapsets</goalPrefix>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
