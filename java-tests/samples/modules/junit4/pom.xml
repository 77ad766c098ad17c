<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>shop</groupId>
    <artifactId>modules</artifactId>
    <version>1</version>
  </parent>
  <artifactId>junit4</artifactId>
  <description>JUnit 4, with a file of known leaks</description>
  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
