<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>shop</groupId>
    <artifactId>shop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>plain-leaking</artifactId>
  <description>Leaks with the agent alone</description>
  <properties>
    <heapsets.skip>true</heapsets.skip>
  </properties>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-agentpath:${heapsets.library}=sets=../leaks.xml,fail,strict -Dshop.bug=true -Dshop.untidy=true</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
