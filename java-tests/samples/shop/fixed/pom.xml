<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>shop</groupId>
    <artifactId>shop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>fixed</artifactId>
  <description>Four forks that keep their budgets</description>
  <properties>
    <forkCount>2</forkCount>
    <reuseForks>false</reuseForks>
    <test>*Test</test>
  </properties>
</project>
