<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.baton</groupId>
    <artifactId>baton-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>baton-node</artifactId>
  <description>One node: connections, commands, replication, persistence, slot export and import.</description>

  <properties>
    <test.parallel>true</test.parallel>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-remote</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-store</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-lua</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-cluster</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
    </dependency>
    <dependency>
      <groupId>com.dynatrace.hash4j</groupId>
      <artifactId>hash4j</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-simulator</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>share-test-fixtures</id>
            <phase>package</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
