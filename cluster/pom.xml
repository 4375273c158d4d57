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

  <artifactId>baton-cluster</artifactId>
  <description>Topology, the bus and the handover of slots, as state machines with no I/O.</description>

  <properties>
    <test.parallel>true</test.parallel>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-remote</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-simulator</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
