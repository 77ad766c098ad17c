<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>shop</groupId>
    <artifactId>shop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>halted</artifactId>
  <description>One of its JVMs ends with no report</description>
  <properties>
    <test>Halting</test>
  </properties>
</project>
