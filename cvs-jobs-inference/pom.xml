<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cvs</groupId>
    <artifactId>cvs-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cvs-jobs-inference</artifactId>
  <description>The inference job types: vLLM, SGLang and any OpenAI-compatible server.</description>

  <dependencies>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-jobs-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents.client5</groupId>
      <artifactId>httpclient5</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
