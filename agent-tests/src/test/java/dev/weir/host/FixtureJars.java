package dev.weir.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** Packages the classes of {@code ScriptedApp} into jars. */
final class FixtureJars {
  static final String APP_PACKAGE = "com.example.fixture.host";
  static final String BASE_PACKAGE = APP_PACKAGE + ".base";
  static final String API_PACKAGE = APP_PACKAGE + ".api";

  private FixtureJars() {}

  static Path createAppJar(Path directory) throws IOException {
    return createJar(
        directory.resolve("app.jar"), Map.of(), APP_PACKAGE, BASE_PACKAGE, API_PACKAGE);
  }

  static Path createJar(Path jar, Map<String, String> manifestHeaders, String... packages)
      throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifestHeaders.forEach(manifest.getMainAttributes()::putValue);
    try (var out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      for (String packageName : packages) {
        try (Stream<Path> files =
            Files.list(HostSuite.FIXTURE_CLASSES.resolve(packageName.replace('.', '/')))) {
          for (Path file : files.filter(Files::isRegularFile).toList()) {
            out.putNextEntry(new JarEntry(HostSuite.FIXTURE_CLASSES.relativize(file).toString()));
            Files.copy(file, out);
          }
        }
      }
    }
    return jar;
  }
}
