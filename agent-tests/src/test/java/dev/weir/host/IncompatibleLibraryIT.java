package dev.weir.host;

import static dev.weir.harness.Jdk.JDK_25;
import static dev.weir.harness.Jdk.JDK_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A library that lacks a method that its typed adapter calls. */
class IncompatibleLibraryIT extends HostSuite {
  @OnJdks({JDK_8, JDK_25})
  void warnsOnceAndLeavesOnlyThatLibraryUnguarded(Jdk jdk) throws Exception {
    Path servletJar = Files.copy(getServletApiJar(), directory.resolve("servlet.jar"));
    removeMethod(servletJar, "javax/servlet/http/HttpServletRequest.class", "getPathInfo");
    writeRules("rules { closed { inbound = /inbound/closed, limit = 0/s } }");
    startJvm(jdk, AGENT_OPTION, "-cp", joinPaths(FIXTURE_CLASSES, servletJar), MAIN_CLASS);

    assertThat(List.of(sendCommand("ServletCall closed"), sendCommand("ServletCall closed")))
        .containsExactly("200", "200");
    assertThat(sendCommand("HttpServerCall closed")).isEqualTo("429");

    exitAndAssertSuccess();
    String warning = jvm.err.awaitEntry("are not guarded");
    assertThat(warning)
        .contains("WARN")
        .endsWith(
            "calls through this version of the servlet API are not guarded:"
                + " javax.servlet.http.HttpServletRequest.getPathInfo()Ljava/lang/String; is missing");
    assertThat(jvm.err.getEntries())
        .filteredOn(entry -> entry.contains("are not guarded") || entry.contains("ERROR"))
        .containsExactly(warning);
  }

  private static void removeMethod(Path jar, String entryName, String methodName)
      throws IOException {
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      Path entry = files.getPath(entryName);
      ClassTransform removal =
          ClassTransform.dropping(element ->
              element instanceof MethodModel method
                  && method.methodName().equalsString(methodName));
      Files.write(entry, ClassFile.of().transformClass(ClassFile.of().parse(entry), removal));
    }
  }
}
