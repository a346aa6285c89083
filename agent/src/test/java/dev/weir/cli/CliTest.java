package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CliTest {
  private static final String RULES =
      """
      exempt = /api/health
      rules {
        all { inbound = "/api/**", except = /api/ping, limit = 9/s, concurrency = 5 }
        keyed { inbound = "/api/*", mode = observe, when.header.Token = hunter2
          limit { rate = 1/s, per = path }, breaker = on }
        old { inbound = /api/x, mode = off, limit = 1/s }
        posts { inbound = "POST /api/x", limit = 1/s }
        partner { outbound = "https://*.example.com/v1/**", limit = 1/s }
        pool { jdbc = "jdbc:h2:*", on = connect, concurrency = 1 }
        report { jdbc = "jdbc:h2:*", sql = "select * from report*", concurrency = 1 }
        price { method = "a.Pricing.*", except = a.Pricing.free, limit = 1/s }
        typed { method = "a.Quotes.get(String)", limit = 1/s }
      }
      """;

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private Path file;

  @BeforeEach
  void writeRules(@TempDir Path directory) throws IOException {
    file = Files.writeString(directory.resolve("rules.conf"), RULES);
  }

  private int runCommand(String... args) {
    return Cli.createCommandLine()
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(args);
  }

  private int runExplain(String call) {
    return runCommand(("explain " + file + " " + call).split(" ", -1));
  }

  @Test
  void explainWarnsThatRemoteRulesReplaceFileRules() throws IOException {
    Files.writeString(file, RULES + "remote = \"etcd://etcd.example/shop\"");

    assertThat(runExplain("inbound /api/x")).isZero();
    assertThat(err.toString()).contains("etcd://etcd.example:2379/shop replace them");
  }

  @Test
  void checkPrintsTheEffectiveRulesMasked() {
    assertThat(runCommand("check", file.toString())).isZero();
    assertThat(out.toString())
        .startsWith("mode = enforce")
        .contains("burst = 9")
        .doesNotContain("hunter2");
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void checkPrintsAutoDefaultsAndExplainShowsShedPriority() throws IOException {
    Files.writeString(
        file,
        """
        rules.db { jdbc = "*"
          concurrency { max = auto, shed-first = ["jdbc:h2:*", "SELECT *"], shed-last = "update*" } }
        """);
    assertThat(runCommand("check", file.toString())).isZero();
    String checkOutput = out.toString();
    assertThat(checkOutput).contains("max = auto", "floor = 1", "ceiling = unlimited", "select *");
    Files.writeString(file, checkOutput);
    assertThat(runCommand("check", file.toString())).isZero();
    assertThat(out.toString()).isEqualTo(checkOutput + checkOutput);

    assertThat(runExplain("jdbc jdbc:h2:mem --sql delete")).isZero();
    assertThat(out.toString()).contains("sheds this call first").doesNotContain("this call last");
    assertThat(runExplain("jdbc jdbc:h2:mem --sql update")).isZero();
    assertThat(out.toString()).contains("sheds this call last");
  }

  @Test
  void invalidFileExitsWithTwoAndPrintsOnlyValidationErrors() throws IOException {
    Files.writeString(file, "rules {");
    assertThat(runCommand("check", file.toString())).isEqualTo(2);
    assertThat(runExplain("inbound /")).isEqualTo(2);
    assertThat(out.toString()).isEmpty();
    assertThat(err.toString().lines())
        .containsOnly(file + ":1: rules: a { is never closed; add its }");
  }

  @Test
  void explainListsGuardsInExecutionOrder() {
    assertThat(runCommand("explain", file.toString(), "Inbound", "get /api//%78?q=1")).isZero();
    assertThat(out.toString().replaceAll("(?m)^(  \\d.*?) \\{.*", "$1"))
        .isEqualToNormalizingNewlines(
            """
            inbound GET /api/x

            Rules that apply:
              all: enforce
              keyed: observe, only when { header.token = ["(masked)"] }

            Guards, in the order that they act:
              1. all: limit
              2. all: concurrency
              3. keyed (observing): breaker
              4. keyed (observing): limit

            Rules that do not apply:
              old: its mode is off
              posts: it covers this path for POST
            """);
  }

  @Test
  void explainPutsKeyedGuardsFirstWithinEachType() throws IOException {
    Files.writeString(
        file,
        """
        rules {
          a { inbound = /x, breaker = on, concurrency = 1 }
          b { inbound = /x, breaker.per = path, concurrency { max = 1, per = path } }
        }
        """);
    assertThat(runExplain("inbound /x")).isZero();
    assertThat(out.toString())
        .containsSubsequence(
            "1. b: breaker", "2. a: breaker", "3. b: concurrency", "4. a: concurrency");
  }

  @Test
  void explainPutsASharedLimitLast() throws IOException {
    Files.writeString(
        file,
        "rules { a { inbound = /x, limit = [{ rate = 1/s, shared = on }, 2/s], concurrency = 1 } }");
    assertThat(runExplain("inbound /x")).isZero();
    assertThat(out.toString())
        .containsSubsequence("1. a: limit { rate = 2/s", "2. a: concurrency", "3. a: shared limit");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound /api/ping                                  | all: the call is in its except
          inbound /api/health                                | all: the request is in exempt
          inbound /other                                     | No rule applies.
          inbound POST http://shop/api/x                     | posts: enforce
          outbound API.example.com/v1                        | partner: enforce
          outbound GET http://api.example.com/v1             | No rule applies.
          jdbc jdbc:h2:mem:a;PASSWORD=hunter2 --connect      | pool: enforce
          jdbc jdbc:h2:mem:a                                 | report: it depends on the statement
          jdbc jdbc:h2:mem:a --sql=commit                    | report: its sql does not match
          jdbc jdbc:h2:mem:a --sql=SELECT\ta\tFROM\treports  | report: enforce
          method a.Pricing.discount                          | price: enforce
          method a.Pricing.free                              | price: the call is in its except
          method a.Quotes.get(java.lang.String)              | typed: enforce
          method a.Quotes.get(int)                           | typed: it covers the overload
          method a.Cached.get(String)                        | typed: it would if a.Quotes is a supertype
          """)
  void explainReportsMatchResult(String call, String expectedText) {
    assertThat(runExplain(call)).isZero();
    assertThat(out.toString()).contains(expectedText).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "inbound api, write the call as",
    "inbound GET /a /b, write the call as",
    "outbound /a, write the call as",
    "outbound ftp://a, write the call as",
    "inbound /a --connect, for jdbc calls only",
    "jdbc orders, write the call as a URL",
    "jdbc jdbc:h2:a --connect --sql=x, not both",
    "method discount, names a class and a method",
    "queue a, TARGET",
  })
  void explainRejectsInvalidCall(String call, String expectedText) {
    assertThat(runExplain(call)).isEqualTo(2);
    assertThat(err.toString()).contains(expectedText).doesNotContain("Exception");
  }

  @ParameterizedTest
  @CsvSource({"--help, explain", "explain --help, --sql", "check -h, FILE", "--version, Weir"})
  void printsHelpAndVersion(String args, String expectedText) {
    assertThat(runCommand(args.split(" ", -1))).isZero();
    assertThat(out.toString()).contains(expectedText);
  }

  @Test
  void printsUsageWithoutCommand() {
    assertThat(runCommand()).isEqualTo(2);
    assertThat(err.toString()).contains("Usage: ", "-javaagent");
  }
}
