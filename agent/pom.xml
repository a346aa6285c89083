<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>weir-agent</artifactId>
  <name>Weir agent</name>

  <properties>
    <maven.install.skip>false</maven.install.skip>
  </properties>

  <!-- The libraries are bundled into the jar, so they are optional: nobody inherits them. -->
  <dependencies>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>1.18.18</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy-agent</artifactId>
      <version>1.18.18</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.typesafe</groupId>
      <artifactId>config</artifactId>
      <version>${typesafe-config.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents.core5</groupId>
      <artifactId>httpcore5</artifactId>
      <version>5.5.1</version>
      <optional>true</optional>
    </dependency>
    <!-- Weir uses its bare connections only, so its pool, which starts JMX, and its JSON stay out. -->
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>${jedis.version}</version>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exposition-textformats</artifactId>
      <version>1.10.0</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.grack</groupId>
      <artifactId>nanojson</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
      <optional>true</optional>
    </dependency>

    <!-- The typed adapters are compiled against these, and linked to the application's copy. Each is
         the last release of the oldest API that its adapter serves. -->
    <dependency>
      <groupId>javax.servlet</groupId>
      <artifactId>javax.servlet-api</artifactId>
      <version>4.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp</artifactId>
      <version>3.14.9</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>commons-httpclient</groupId>
      <artifactId>commons-httpclient</artifactId>
      <version>3.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents</groupId>
      <artifactId>httpclient</artifactId>
      <version>${httpclient4.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents</groupId>
      <artifactId>httpasyncclient</artifactId>
      <version>${httpasyncclient.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents.client5</groupId>
      <artifactId>httpclient5</artifactId>
      <version>${httpclient5.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <version>3.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>weir-agent</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- The last step below overwrites this jar, so it must never pass for up to date. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/bundle/classes.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <minimizeJar>true</minimizeJar>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                    <!-- The compiler plugin generates an empty class for each package-info.java. -->
                    <exclude>dev/weir/**/package-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <!-- Their system properties are named after their packages, and those are the app's. -->
                <relocation>
                  <pattern>net.bytebuddy</pattern>
                  <shadedPattern>dev.weir.bytebuddy</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.slf4j</pattern>
                  <shadedPattern>dev.weir.slf4j</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>picocli</pattern>
                  <shadedPattern>dev.weir.picocli</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>config.trace</pattern>
                  <shadedPattern>dev.weir.config.trace</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>jedis.bufferSize</pattern>
                  <shadedPattern>dev.weir.jedis.bufferSize</shadedPattern>
                </relocation>
                <!-- Every class loader can see java.lang. -->
                <relocation>
                  <pattern>dev.weir.bridge.WeirBridge</pattern>
                  <shadedPattern>java.lang.WeirBridge</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The libraries' licences. src/main/licenses has those that their jars lack. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
              <goal>list</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <includes>META-INF/LICENSE*,META-INF/NOTICE*,META-INF/licenses/*</includes>
              <outputDirectory>${project.build.directory}/bundle/licenses</outputDirectory>
              <useSubDirectoryPerArtifact>true</useSubDirectoryPerArtifact>
              <stripVersion>true</stripVersion>
              <stripType>true</stripType>
              <fileMappers>
                <org.codehaus.plexus.components.io.filemappers.FlattenFileMapper/>
              </fileMappers>
              <outputFile>${project.build.directory}/bundle/licenses/LIBRARIES.txt</outputFile>
              <outputScope>false</outputScope>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The published pom names no parent and no dependency. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <flattenedPomFilename>weir-agent.pom</flattenedPomFilename>
              <pomElements>
                <name>resolve</name>
                <description>resolve</description>
                <dependencies>remove</dependencies>
                <profiles>remove</profiles>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- -javaagent puts the jar on the app's class path, so all but the launcher is stored where no
           class loader or scanner looks: under private/, with a suffix. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="bundle" value="${project.build.directory}/bundle"/>
                <property name="jar" value="${project.build.directory}/weir-agent.jar"/>
                <delete dir="${bundle}/files" file="${jar}"/>
                <unzip src="${bundle}/classes.jar" dest="${bundle}/files">
                  <patternset includes="**/*.class,**/*.lua,*.properties,dev/weir/admin/*"/>
                  <firstmatchmapper>
                    <globmapper from="dev/weir/launch/*" to="dev/weir/launch/*"/>
                    <globmapper from="*" to="private/*.bin"/>
                  </firstmatchmapper>
                </unzip>
                <!-- A zip holds local times, and Ant reads only this form as one. -->
                <jar destfile="${jar}" basedir="${bundle}/files" filesonly="true" modificationtime="01/01/2027 12:00 PM">
                  <zipfileset dir="${bundle}/licenses" prefix="META-INF/licenses"/>
                  <zipfileset dir="src/main/licenses" prefix="META-INF/licenses"/>
                  <manifest>
                    <!-- Ant would name the JDK's vendor and build. -->
                    <attribute name="Created-By" value="Maven"/>
                    <attribute name="Premain-Class" value="dev.weir.launch.Launcher"/>
                    <attribute name="Agent-Class" value="dev.weir.launch.Launcher"/>
                    <attribute name="Main-Class" value="dev.weir.launch.Launcher"/>
                    <attribute name="Can-Retransform-Classes" value="true"/>
                    <attribute name="Implementation-Title" value="Weir"/>
                    <attribute name="Implementation-Version" value="${project.version}"/>
                  </manifest>
                </jar>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Lincheck tries more schedules of each race. -->
    <profile>
      <id>soak</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <weir.schedules>5000</weir.schedules>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- The benchmarks compile against the classes that weir-agent.jar hides, and against the simulation. -->
    <profile>
      <id>bench</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <executions>
              <execution>
                <id>internal-classes</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>internal</classifier>
                </configuration>
              </execution>
              <execution>
                <id>simulation</id>
                <goals>
                  <goal>test-jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Runs one fuzzer, such as -Dfuzzer=config.RulesFuzzer, in place of the tests. -->
    <profile>
      <id>fuzz</id>
      <properties>
        <seconds>60</seconds>
        <skipTests>true</skipTests>
      </properties>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>test</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <classpathScope>test</classpathScope>
                  <commandlineArgs>-cp %classpath com.code_intelligence.jazzer.Jazzer
                    --target_class=dev.weir.${fuzzer} --instrumentation_includes=dev.weir.**
                    --custom_hook_includes=dev.weir.** --reproducer_path=target -artifact_prefix=target/
                    -max_total_time=${seconds} -timeout=20 target/test-classes/seeds/${fuzzer}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
