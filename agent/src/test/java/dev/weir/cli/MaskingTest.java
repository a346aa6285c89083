package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaskingTest {
  private static final String SECRET = "hunter2";

  private final StringWriter output = new StringWriter();

  @TempDir Path directory;

  /** Runs {@code commandLine}, in which FILE is a file with one rule that has {@code settings}. */
  private int runCommand(String settings, String commandLine) throws IOException {
    Path file = Files.writeString(directory.resolve("rules.conf"), "rules.r { " + settings + " }");
    String[] arguments = commandLine.replace("FILE", file.toString()).split(" ", -1);
    PrintWriter writer = new PrintWriter(output);
    return Cli.createCommandLine().setOut(writer).setErr(writer).execute(arguments);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "limit = 1/s, unless { header.X-Bypass = hunter2 }",
        "limit = 1/s, when { header.X-Tier = [hunter2, \"hunter2*\"] }",
        "limit = 1/s, unless { cookie.plan = hunter2 }",
        "limit = 1/s, when { query.a.b = hunter2 }",
        "limit = 1/s, unless { arg.0 = hunter2 }",
        "limit { rate = 1/s, per = header.X-Client, tiers.gold { keys = hunter2, rate = 2/s } }",
        "limit { rate = 1/s, per = arg.0, tiers.gold { keys = hunter2, rate = 2/s } }",
        "concurrency { max = 1, per = query.client, tiers.gold { keys = hunter2, max = 2 } }",
      })
  void checkAndExplainMaskCallerValues(String settings) throws IOException {
    for (String commandLine : new String[] {"check FILE", "explain FILE method a.B.c"}) {
      output.getBuffer().setLength(0);

      assertThat(runCommand("method = a.B.c, " + settings, commandLine)).isZero();
      assertThat(output.toString()).contains("(masked)").doesNotContain(SECRET);
    }
  }

  @Test
  void checkShowsPresenceTestsAndPathTiers() throws IOException {
    String settings =
        "inbound = \"/**\", when.header.X-Tier = \"*\","
            + " limit { rate = 1/s, per = path, tiers.slow { keys = /reports, rate = 1/min } }";

    assertThat(runCommand(settings, "check FILE")).isZero();
    assertThat(output.toString()).contains("x-tier = [\"*\"]", "/reports");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unless { \"header.X-Bypass: hunter2\" = true }",
        "unless { cookie { \"plan=hunter2\" = true } }",
        "unless { header = \"X-Bypass: hunter2\" }",
        "unless { header.X-Bypass = a, hunter2 }",
        "unless { header.X-Bypass = hunter2:hunter2 }",
        "unless { header.X-Bypass = [[hunter2]] }",
      })
  void validationErrorInConditionOmitsValue(String condition) throws IOException {
    assertThat(runCommand("inbound = /a, limit = 1/s, " + condition, "check FILE")).isEqualTo(2);
    assertThat(output.toString()).contains("rules.r.unless").doesNotContain(SECRET);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          explain FILE jdbc jdbc:db2://h/db:accessToken=hunter2;      | 0 | jdbc jdbc:db2://h/db
          explain FILE jdbc jdbc:oracle:thin:a/hunter2?;hunter2@h/db  | 0 | jdbc jdbc:oracle:thin:@h/db
          explain FILE jdbc db2://h/db:accessToken=hunter2            | 2 | write the call as a URL
          explain FILE jdbc:db2://h/db:accessToken=hunter2; --connect | 2 | TARGET
          check FILE jdbc:db2://h/db:accessToken=hunter2;             | 2 | Unmatched argument
          status --tokn=hunter2                                       | 2 | '--tokn=(masked)'
          check FILE --token hunter2                                  | 2 | '--token'
          """)
  void argumentsAreNotEchoedWithSecrets(String commandLine, int status, String expected)
      throws IOException {
    assertThat(runCommand("jdbc = \"*\", limit = 1/s", commandLine)).isEqualTo(status);
    assertThat(output.toString()).contains(expected).doesNotContain(SECRET);
  }
}
