<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cvs</groupId>
    <artifactId>cvs-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cvs-examples</artifactId>
  <description>Runnable programs and suite files, all exercised by tests.</description>

  <dependencies>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-ssh</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-jobs-rccl</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-jobs-training</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-jobs-inference</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-jobs-health</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-slurm</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-ops</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-report</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.cvs</groupId>
      <artifactId>cvs-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
