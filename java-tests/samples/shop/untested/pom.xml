<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>shop</groupId>
    <artifactId>shop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>untested</artifactId>
  <description>Runs no test</description>
  <properties>
    <skipTests>true</skipTests>
  </properties>
</project>
