package dev.weir.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Packages the store application as a war or a fat jar. */
final class Archives {
  static final Libraries JAVAX = Libraries.ofPaths(Jvm.FIXTURE_CLASSES);

  private static final String PACKAGE = "com/example/fixture/store";
  private static final Libraries BUNDLED_LIBRARIES =
      Libraries.of(
          "com.h2database:h2",
          "com.squareup.okhttp3:okhttp",
          "org.apache.httpcomponents:httpclient",
          "org.apache.httpcomponents.client5:httpclient5");
  private static final Libraries POOL_LIBRARIES =
      Libraries.ofArtifactsOnly(
          "com.zaxxer:HikariCP", "org.slf4j:slf4j-api", "org.slf4j:slf4j-jdk14");

  private Archives() {}

  /**
   * Creates a war at {@code file}.
   *
   * @param fixtures the fixtures for the server's servlet API
   * @param datasource the JNDI name of the server's data source, or empty for the application to
   *     create its own pool
   */
  static Path createWar(Path file, Libraries fixtures, String datasource) throws IOException {
    try (FileSystem war = createArchive(file, "DEFLATED")) {
      Path infDirectory = war.getPath("WEB-INF");
      addStore(infDirectory, fixtures, POOL_LIBRARIES);
      Files.writeString(
          infDirectory.resolve("web.xml"), readResource("web.xml").formatted(datasource));
      // WildFly would hide this module, which HttpClient 5 needs.
      Path manifest = Files.createDirectory(war.getPath("META-INF")).resolve("MANIFEST.MF");
      Files.writeString(manifest, "Dependencies: jdk.net\n");
    }
    return file;
  }

  /** Creates a jar with the layout of Spring Boot's plugins and the launcher of {@code version}. */
  static Path createFatJar(Path file, String version, String launcher) throws IOException {
    String coordinatesFormat = "org.springframework.boot:spring-boot-%s:" + version;
    Libraries starters =
        Libraries.of(
            coordinatesFormat.formatted("starter-web"),
            coordinatesFormat.formatted("starter-jdbc"));
    // Spring Boot cannot read a nested jar that is compressed.
    try (FileSystem jar = createArchive(file, "STORED")) {
      Path infDirectory = jar.getPath("BOOT-INF");
      addStore(infDirectory, JAVAX, starters);
      copyTree(compileBootStore(file.getParent(), starters), infDirectory.resolve("classes"));
      extract(Libraries.resolveFile(coordinatesFormat.formatted("loader")), "/", jar.getPath("/"));
      Files.writeString(
          jar.getPath("META-INF/MANIFEST.MF"),
          "Main-Class: " + launcher + "\nStart-Class: com.example.boot.BootStore\n");
    }
    return file;
  }

  private static Path compileBootStore(Path directory, Libraries bootLibraries) throws IOException {
    Path source =
        Files.writeString(directory.resolve("BootStore.java"), readResource("BootStore.java"));
    Path classes = Files.createDirectory(directory.resolve("classes"));
    String classPath = Libraries.toClassPath(List.of(JAVAX, bootLibraries));
    String[] arguments = {
      "--release=8", "-nowarn", "-proc:none", "-cp", classPath, "-d", "" + classes, "" + source
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    return classes;
  }

  private static FileSystem createArchive(Path file, String compression) throws IOException {
    return FileSystems.newFileSystem(
        file, Map.of("create", true, "compressionMethod", compression));
  }

  /**
   * If {@code framework} and the bundled libraries contain the same library, the framework's
   * version is kept.
   */
  private static void addStore(Path infDirectory, Libraries fixtures, Libraries framework)
      throws IOException {
    extract(
        fixtures.resolveJars().get(0), PACKAGE, infDirectory.resolve("classes").resolve(PACKAGE));
    Path libDirectory = Files.createDirectory(infDirectory.resolve("lib"));
    for (Path jar : listJars(framework, BUNDLED_LIBRARIES)) {
      Path targetJar = libDirectory.resolve(jar.getParent().getParent().getFileName() + ".jar");
      if (Files.notExists(targetJar)) {
        Files.copy(jar, targetJar);
      }
    }
  }

  private static List<Path> listJars(Libraries... libraries) {
    return Stream.of(libraries).flatMap(library -> library.resolveJars().stream()).toList();
  }

  private static void extract(Path jarOrDirectory, String entryPath, Path destination)
      throws IOException {
    if (Files.isDirectory(jarOrDirectory)) {
      copyTree(jarOrDirectory.resolve(entryPath), destination);
      return;
    }
    try (FileSystem entries = FileSystems.newFileSystem(jarOrDirectory)) {
      copyTree(entries.getPath(entryPath), destination);
    }
  }

  private static void copyTree(Path source, Path destination) throws IOException {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        Path copy = destination.resolve(source.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }

  private static String readResource(String name) throws IOException {
    try (InputStream input = Archives.class.getResourceAsStream(name)) {
      return new String(input.readAllBytes(), UTF_8);
    }
  }
}
