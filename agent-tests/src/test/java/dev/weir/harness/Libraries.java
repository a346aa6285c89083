package dev.weir.harness;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.codehaus.plexus.archiver.UnArchiver;
import org.codehaus.plexus.archiver.tar.TarGZipUnArchiver;
import org.codehaus.plexus.archiver.zip.ZipUnArchiver;

/**
 * Jars for a forked JVM. Nothing is downloaded until a test resolves the files.
 *
 * <p>Coordinates are {@code group:artifact[:extension[:classifier]]:version}, such as {@code
 * org.apache.tomcat:tomcat:tar.gz:10.1.40}. Plain {@code group:artifact} uses the version that this
 * module compiles against.
 *
 * <pre>{@code
 * static final Libraries OKHTTP_4 = Libraries.of("com.squareup.okhttp3:okhttp:4.12.0");
 * ForkedApp.buildArguments(options, OutboundApp.class, Libraries.COMMON, OKHTTP_4);
 *
 * Path jacoco = Libraries.resolveFile("org.jacoco:org.jacoco.agent:jar:runtime:0.8.13");
 * }</pre>
 */
public interface Libraries {
  /** The database and the logging that most fixtures use. */
  Libraries COMMON = of("com.h2database:h2", "org.slf4j:slf4j-jdk14");

  List<Path> resolveJars();

  /** Returns the artifacts and their transitive runtime dependencies, with one version of each. */
  static Libraries of(String... coordinates) {
    return new TransitiveArtifacts(List.of(coordinates));
  }

  /** Returns the artifacts without their dependencies. */
  static Libraries ofArtifactsOnly(String... coordinates) {
    return new ExactArtifacts(List.of(coordinates));
  }

  /** Returns jars or directories that the build or a test has created. */
  static Libraries ofPaths(Path... entries) {
    return new LocalPaths(List.of(entries));
  }

  /** Returns the jar or directory from which this JVM loaded {@code type}. */
  static Libraries containing(Class<?> type) {
    String location = type.getProtectionDomain().getCodeSource().getLocation().toString();
    return ofPaths(Path.of(URI.create(location)));
  }

  /** Returns the value of {@code -cp} for {@code libraries}, in their order. */
  static String toClassPath(List<Libraries> libraries) {
    return libraries.stream()
        .flatMap(library -> library.resolveJars().stream())
        .map(Path::toString)
        .distinct()
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Returns the artifact's file in the local repository. Tests must not modify it. */
  static Path resolveFile(String coordinates) {
    return MavenRepository.resolveFile(coordinates);
  }

  /**
   * Extracts a {@code tar.gz} or any zip format into the existing {@code directory}, preserving
   * file modes.
   */
  static void extractArchive(String coordinates, Path directory) {
    var archive = resolveFile(coordinates).toFile();
    UnArchiver extractor =
        archive.getName().endsWith(".tar.gz")
            ? new TarGZipUnArchiver(archive)
            : new ZipUnArchiver(archive);
    extractor.setDestDirectory(directory.toFile());
    extractor.extract();
  }

  record TransitiveArtifacts(List<String> coordinates) implements Libraries {
    @Override
    public List<Path> resolveJars() {
      return MavenRepository.resolveWithDependencies(coordinates);
    }
  }

  record ExactArtifacts(List<String> coordinates) implements Libraries {
    @Override
    public List<Path> resolveJars() {
      return coordinates.stream().map(Libraries::resolveFile).toList();
    }
  }

  record LocalPaths(List<Path> paths) implements Libraries {
    @Override
    public List<Path> resolveJars() {
      return paths;
    }
  }
}
