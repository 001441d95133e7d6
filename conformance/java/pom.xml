<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>varve</groupId>
  <artifactId>unity-catalog-peer</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <!-- One release before the server's own choice, which not every mirror has. -->
    <dependency>
      <groupId>com.linecorp.armeria</groupId>
      <artifactId>armeria</artifactId>
      <version>1.40.0</version>
    </dependency>
    <dependency>
      <groupId>io.unitycatalog</groupId>
      <artifactId>unitycatalog-server</artifactId>
      <version>0.8.0</version>
      <exclusions>
        <exclusion>
          <groupId>com.linecorp.armeria</groupId>
          <artifactId>armeria-prometheus1</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
