<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>shop</groupId>
    <artifactId>shop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>leaking</artifactId>
  <description>Leaks, with a shutdown hook that clears the leak, and odd characters in every path</description>
  <properties>
    <argLine>-Dshop.bug=true</argLine>
  </properties>
  <build>
    <directory>target/it's "a", b=%c</directory>
    <plugins>
      <plugin>
        <groupId>dev.heapsets</groupId>
        <artifactId>heapsets-maven-plugin</artifactId>
        <configuration>
          <sets>
            <set>a b,c=d.xml</set>
          </sets>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
