package dev.weir.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.jdbc.JdbcApp;
import com.example.fixture.transfer.TransferApp;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that a forked JVM sees no library but those that its test names. */
class ForkedAppTest {
  @Test
  void classPathWithoutLibrariesHasOnlyTheFixtures() {
    assertThat(getClassPath(JdbcApp.class)).containsExactly(Jvm.FIXTURE_CLASSES);
  }

  @Test
  void classPathHasTheNamedVersionWithItsOwnDependencies() {
    // The module compiles against OkHttp 3.14 and Okio 1.17.
    Libraries okHttp = Libraries.of("com.squareup.okhttp3:okhttp:3.4.2");

    assertThat(getClassPath(JdbcApp.class, okHttp))
        .map(entry -> entry.getFileName().toString())
        .containsExactly("okhttp-3.4.2.jar", "okio-1.9.0.jar", "classes");
  }

  @Test
  void classPathHasTheTestClassesForAFixtureAmongThem() {
    assertThat(getClassPath(TransferApp.class))
        .containsExactly(Jvm.FIXTURE_CLASSES, Jvm.FIXTURE_CLASSES.resolveSibling("test-classes"));
  }

  private static List<Path> getClassPath(Class<?> fixtureClass, Libraries... libraries) {
    List<String> arguments = ForkedApp.buildArguments(List.of(), fixtureClass, libraries);
    String classPath = arguments.get(arguments.indexOf("-cp") + 1);
    return Arrays.stream(classPath.split(File.pathSeparator, -1)).map(Path::of).toList();
  }
}
