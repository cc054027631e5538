<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries would otherwise be imported with it. -->
  <groupId>dev.cvs</groupId>
  <artifactId>cvs-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>Keeps the modules of CVS at one version, which they need because they share internal classes.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-ssh</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-slurm</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-jobs-common</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-jobs-health</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-jobs-inference</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-jobs-rccl</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-jobs-training</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-report</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-ops</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cvs</groupId>
        <artifactId>cvs-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <!-- So that 'mvn spotless:apply' finds its plug-in in every module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
