package dev.weir.harness;

import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.util.artifact.JavaScopes;
import org.eclipse.aether.util.filter.DependencyFilterUtils;

/** Resolves artifacts as the user's Maven would, with its settings and local repository. */
final class MavenRepository {
  private static final Map<String, String> RESOLVER_PROPERTIES =
      Map.of(
          // Maven 3.10 records an artifact's origin in a format that this resolver does not know.
          // The default manager would therefore ask the remote repository about each cached file.
          "aether.priority.SimpleLocalRepositoryManagerFactory", "100",
          // The default locks do not synchronize between test forks.
          "aether.syncContext.named.factory", "file-lock",
          "aether.syncContext.named.nameMapper", "file-gav",
          "aether.syncContext.named.time", "600");

  private static final Context MAVEN =
      Runtimes.INSTANCE
          .getRuntime()
          .create(
              ContextOverrides.create()
                  .withUserSettings(true)
                  .userProperties(RESOLVER_PROPERTIES)
                  .build());

  private MavenRepository() {}

  static Path resolveFile(String coordinates) {
    var request = new ArtifactRequest(parseArtifact(coordinates), MAVEN.remoteRepositories(), null);
    try {
      return getPath(
          MAVEN.repositorySystem().resolveArtifact(MAVEN.repositorySystemSession(), request));
    } catch (RepositoryException e) {
      throw new IllegalStateException(e);
    }
  }

  static List<Path> resolveWithDependencies(List<String> coordinates) {
    List<Dependency> roots =
        coordinates.stream()
            .map(coordinate -> new Dependency(parseArtifact(coordinate), JavaScopes.COMPILE))
            .toList();
    var request =
        new DependencyRequest(
            new CollectRequest(roots, List.of(), MAVEN.remoteRepositories()),
            DependencyFilterUtils.classpathFilter(JavaScopes.RUNTIME));
    try {
      return MAVEN
          .repositorySystem()
          .resolveDependencies(MAVEN.repositorySystemSession(), request)
          .getArtifactResults()
          .stream()
          .map(MavenRepository::getPath)
          .toList();
    } catch (RepositoryException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path getPath(ArtifactResult result) {
    return result.getArtifact().getFile().toPath();
  }

  private static Artifact parseArtifact(String coordinates) {
    String[] parts = coordinates.split(":", -1);
    return new DefaultArtifact(
        parts.length == 2
            ? coordinates + ":" + findCompileVersion(parts[0], parts[1])
            : coordinates);
  }

  /**
   * Reads the version from the class path, where each jar is in the directory {@code
   * group/artifact/version}.
   */
  private static String findCompileVersion(String group, String artifact) {
    Path artifactDirectory = Path.of(group.replace('.', '/'), artifact);
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(jar -> Path.of(jar).getParent())
        .filter(directory -> directory.endsWith(artifactDirectory.resolve(directory.getFileName())))
        .map(directory -> directory.getFileName().toString())
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("The pom has no version of " + artifact));
  }
}
