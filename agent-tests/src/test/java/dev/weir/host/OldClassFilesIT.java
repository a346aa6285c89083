package dev.weir.host;

import static dev.weir.harness.Jdk.JDK_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Class files with no stack maps, with subroutines, and with no constants of type Class. */
class OldClassFilesIT extends HostSuite {
  /** The last compiler release line that emits subroutines ({@code jsr} and {@code ret}). */
  private static final String COMPILER = "org.eclipse.jdt.core.compiler:ecj:4.6.1";

  private static final String RULES =
      """
      rules {
        lean { method = LegacyApp.lean, limit = 1/3650day }
        full { method = LegacyApp.full, limit { rate = 1/3650day, per = arg.0 } }
        replayable { method = LegacyApp.replayable, retry { attempts = 2, backoff = 1ms } }
        falling-back { method = LegacyApp.fallingBack, fallback.value = 9 }
      }\
      """;

  @ParameterizedTest
  @CsvSource({"1.1, JDK_25", "1.4, JDK_8", "1.6, JDK_17"})
  void weavesEveryAdviceTypeAtLoadAndOnReload(String target, Jdk jdk) throws Exception {
    compileForTarget(target);

    writeRules(RULES);
    startJvm(jdk, AGENT_OPTION, "LegacyApp");
    assertGuarded();
    exitAndAssertSuccess();
    jvm.close();

    writeRules("rules {}");
    startJvm(jdk, AGENT_OPTION, "LegacyApp");
    assertThat(sendCommand("replayable")).isEqualTo("java.lang.IllegalStateException, cleaned 1");
    writeRules(RULES);
    jvm.err.awaitEntry("reloaded");
    assertGuarded();
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({
    "1.1, JDK_8",
    "1.4, JDK_11",
    "1.4, JDK_21",
    "1.5, JDK_8",
    "1.5, JDK_25",
    "1.6, JDK_8",
    "1.6, JDK_25"
  })
  void weavesEveryAdviceTypeOnOtherJdks(String target, Jdk jdk) throws Exception {
    weavesEveryAdviceTypeAtLoadAndOnReload(target, jdk);
  }

  private void compileForTarget(String target) throws Exception {
    String source = getResourcePath("LegacyApp.java");
    String compiler = Libraries.resolveFile(COMPILER).toString();
    runJdkTool(
        JDK_8,
        "java",
        "-jar",
        compiler,
        "-source",
        "1.3",
        "-target",
        target,
        "-" + (target.equals("1.1") ? "1.3" : target),
        "-d",
        ".",
        source);
  }

  private void assertGuarded() throws Exception {
    String rejectedOutput = "java.util.concurrent." + REJECTION_EXCEPTION + ", cleaned 0";
    assertThat(List.of(sendCommand("lean"), sendCommand("lean")))
        .containsExactly("42, cleaned 1", rejectedOutput);
    assertThat(List.of(sendCommand("full"), sendCommand("full")))
        .containsExactly("3.0, cleaned 1", rejectedOutput);
    assertThat(sendCommand("replayable")).isEqualTo("number 7, cleaned 2");
    assertThat(sendCommand("fallingBack")).isEqualTo("9, cleaned 1");
  }
}
