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

  <artifactId>baton-verify</artifactId>
  <description>The simulator, end-to-end tests and benchmarks. Not shipped.</description>

  <properties>
    <jfreechart.version>1.5.6</jfreechart.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- So that the archive is there for its test. -->
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-dist</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jfree</groupId>
      <artifactId>jfreechart</artifactId>
      <version>${jfreechart.version}</version>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>8.0.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.lettuce</groupId>
      <artifactId>lettuce-core</artifactId>
      <version>7.9.0.RELEASE</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>4.8.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.baton</groupId>
      <artifactId>baton-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- For bin/benchmark, which runs from source. -->
          <execution>
            <id>fetch-charts</id>
            <configuration>
              <artifact>org.jfree:jfreechart:${jfreechart.version}</artifact>
              <outputDirectory>${project.build.directory}/charts-library</outputDirectory>
            </configuration>
          </execution>
          <!-- For bin/fuzz. -->
          <execution>
            <id>fetch-fuzzer</id>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>com.code-intelligence</groupId>
                  <artifactId>jazzer</artifactId>
                  <version>0.30.0</version>
                </artifactItem>
                <artifactItem>
                  <groupId>com.code-intelligence</groupId>
                  <artifactId>jazzer-api</artifactId>
                  <version>0.30.0</version>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/fuzzer</outputDirectory>
            </configuration>
          </execution>
          <!-- The oldest valkey-java that is supported, which a test loads in place of the newest. -->
          <execution>
            <id>fetch-old-client</id>
            <phase>generate-test-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifact>io.valkey:valkey-java:5.3.0</artifact>
              <outputDirectory>${project.build.directory}/old-clients</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
