package dev.weir.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.shade.DefaultShader;
import org.apache.maven.plugins.shade.ShadeRequest;
import org.apache.maven.plugins.shade.filter.Filter;
import org.apache.maven.plugins.shade.relocation.Relocator;
import org.apache.maven.plugins.shade.relocation.SimpleRelocator;
import org.apache.maven.plugins.shade.resource.ServicesResourceTransformer;
import org.slf4j.helpers.NOPLogger;
import org.vafer.jdependency.Clazz;
import org.vafer.jdependency.Clazzpath;

/**
 * Libraries and the fixtures in one jar, built with the Maven Shade Plugin's shader.
 *
 * @param relocations maps each class name prefix to its replacement
 * @param entryPoints if not empty, relocated classes that these do not depend on are excluded
 */
public record FatJar(
    List<Libraries> libraries, Map<String, String> relocations, List<Class<?>> entryPoints)
    implements Libraries {
  private static final Path BUILD_DIRECTORY = Jvm.PROJECT_ROOT.resolve("agent-tests/target");
  private static final Pattern REFLECTIVELY_LOADED_CLASSES =
      Pattern.compile("httpclient\\.(cookie|auth|Simple)");
  private static final Map<FatJar, Path> JAR_CACHE = new ConcurrentHashMap<>();

  public static FatJar of(Map<String, String> relocations, Libraries... libraries) {
    return new FatJar(List.of(libraries), relocations, List.of());
  }

  public FatJar minimizedFor(Class<?>... fixtures) {
    return new FatJar(libraries, relocations, List.of(fixtures));
  }

  @Override
  public List<Path> resolveJars() {
    return List.of(JAR_CACHE.computeIfAbsent(this, FatJar::buildJar));
  }

  private Path buildJar() {
    Set<File> inputs = new LinkedHashSet<>();
    libraries.forEach(library -> library.resolveJars().forEach(jar -> inputs.add(jar.toFile())));
    inputs.add(Jvm.FIXTURE_CLASSES.toFile());
    List<Relocator> relocators = new ArrayList<>();
    relocations.forEach((from, to) -> relocators.add(new SimpleRelocator(from, to, null, null)));
    try {
      var request = new ShadeRequest();
      request.setJars(inputs);
      request.setRelocators(relocators);
      request.setFilters(
          List.of(
              new ExclusionFilter(
                  entryPoints.isEmpty() ? Set.of() : findUnusedClassFiles(inputs))));
      request.setResourceTransformers(List.of(new ServicesResourceTransformer()));
      request.setUberJar(Files.createTempFile(BUILD_DIRECTORY, "fat", ".jar").toFile());
      new DefaultShader(NOPLogger.NOP_LOGGER).shade(request);
      return request.getUberJar().toPath();
    } catch (IOException | MojoExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Finds unused classes as {@code minimizeJar} does, but keeps those that are loaded reflectively.
   */
  private Set<String> findUnusedClassFiles(Set<File> inputs) throws IOException {
    var classPath = new Clazzpath();
    for (File input : inputs) {
      classPath.addClazzpathUnit(input);
    }
    var unusedClasses = new HashSet<>(classPath.getClazzes());
    for (Class<?> entryPoint : entryPoints) {
      unusedClasses.remove(classPath.getClazz(entryPoint.getName()));
      unusedClasses.removeAll(classPath.getClazz(entryPoint.getName()).getTransitiveDependencies());
    }
    Predicate<String> isRelocated =
        name -> relocations.keySet().stream().anyMatch(name::startsWith);
    return unusedClasses.stream()
        .map(Clazz::getName)
        .filter(isRelocated)
        .filter(REFLECTIVELY_LOADED_CLASSES.asPredicate().negate())
        .map(name -> name.replace('.', '/') + ".class")
        .collect(Collectors.toSet());
  }

  private record ExclusionFilter(Set<String> excludedFiles) implements Filter {
    @Override
    public boolean canFilter(File jar) {
      return true;
    }

    @Override
    public boolean isFiltered(String file) {
      return file.equals("META-INF/MANIFEST.MF") || excludedFiles.contains(file);
    }

    @Override
    public void finished() {}
  }
}
