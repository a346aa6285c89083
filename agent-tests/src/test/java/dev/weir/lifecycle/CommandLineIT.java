package dev.weir.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the output and exit status of the jar's commands. */
class CommandLineIT {
  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(names = {"JDK_8", "JDK_17", "JDK_25"})
  void checkPrintsEffectiveRulesOfValidFile(Jdk jdk) throws Exception {
    Jvm check = runCommand(jdk, "check", "rules.conf");

    assertThat(check.awaitExitStatus()).isZero();
    assertThat(check.out.getText()).contains("login", "supplier", "token-bucket");
    assertThat(check.err.getEntries()).isEmpty();
  }

  @Test
  void checkReportsEveryErrorAtOnce() throws Exception {
    Path file =
        Files.writeString(
            directory.resolve("bad.conf"),
            """
            rules {
              first { inbound = "/a", limit = fast }
              second { inbound = "/b", braker = on }
            }\
            """);

    Jvm check = runCommand(Jdk.JDK_17, "check", file.toString());

    assertThat(check.awaitExitStatus()).isEqualTo(2);
    assertThat(check.err.getText()).contains("bad.conf:2", "bad.conf:3", "breaker");
  }

  @Test
  void explainNamesTheRulesThatMatch() throws Exception {
    Jvm explain = runCommand(Jdk.JDK_17, "explain", "rules.conf", "inbound", "POST /%6Cogin");

    assertThat(explain.awaitExitStatus()).isZero();
    assertThat(explain.out.getText()).contains("login", "limit").doesNotContain("catalogue");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "check absent.conf",
        "explain absent.conf inbound /",
        "explain rules.conf sideways /",
        "frobnicate"
      })
  void invalidInputExitsWithTwoAndNoStackTrace(String command) throws Exception {
    Jvm jvm = runCommand(Jdk.JDK_17, command.split(" "));

    assertThat(jvm.awaitExitStatus()).isEqualTo(2);
    assertThat(jvm.err.getText()).isNotBlank().doesNotContain("\tat ");
  }

  private static Jvm runCommand(Jdk jdk, String... command) throws IOException {
    var arguments =
        Stream.concat(Stream.of("-jar", Jvm.AGENT_JAR.toString()), Arrays.stream(command));
    return Jvm.start(jdk, Jvm.PROJECT_ROOT, Map.of(), arguments.toList());
  }
}
