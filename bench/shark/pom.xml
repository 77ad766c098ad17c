<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- Only fetches Shark, the peer of the heap benchmark. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.heapsets</groupId>
  <artifactId>shark-peer</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>com.squareup.leakcanary</groupId>
      <artifactId>shark</artifactId>
      <version>2.14</version>
    </dependency>
  </dependencies>
</project>
