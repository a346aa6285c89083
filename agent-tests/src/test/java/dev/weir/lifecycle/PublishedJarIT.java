package dev.weir.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The jar and the pom that {@code mvn install} publishes. */
class PublishedJarIT {
  private static final Path POM = Jvm.AGENT_JAR.resolveSibling("weir-agent.pom");

  @Test
  void everyBundledLibraryHasItsLicence() throws Exception {
    try (FileSystem jar = FileSystems.newFileSystem(Jvm.AGENT_JAR)) {
      Path licences = jar.getPath("META-INF/licenses");
      List<String> libraries = findAll(":([^:]+):jar:", licences.resolve("LIBRARIES.txt"));

      assertThat(libraries)
          .contains("byte-buddy", "slf4j-api", "jedis")
          .allSatisfy(library ->
              assertThat(licences.resolve(library))
                  .isDirectoryContaining("regex:.*/(LICENSE|NOTICE)(\\.txt)?"));
      assertThat(licences.resolve("byte-buddy/ASM")).content().contains("INRIA");
      assertThat(licences.resolve("Apache-2.0.txt")).isNotEmptyFile();
    }
  }

  @Test
  void pomHasNoParentOrDependencies() {
    assertThat(POM).content().contains("weir-agent").doesNotContain("<parent>", "<dependency>");
  }

  @Test
  void jarReportsPomVersion() throws Exception {
    Jvm jvm =
        Jvm.start(Jdk.JDK_17, Jvm.PROJECT_ROOT, "-jar", Jvm.AGENT_JAR.toString(), "--version");

    assertThat(jvm.awaitExitStatus()).isZero();
    assertThat(jvm.out.getText().strip())
        .isEqualTo("Weir " + findAll("<version>(.+)<", POM).get(0));
  }

  private static List<String> findAll(String regex, Path file) throws Exception {
    var matches = Pattern.compile(regex).matcher(Files.readString(file)).results();
    return matches.map(match -> match.group(1)).toList();
  }
}
