package dev.weir.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.fixture.method.MethodCaller;
import com.example.fixture.method.Methods;
import com.example.fixture.method.Outcome;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests every way of saving the rules file, with the default debounce delay. */
class FileWatchingIT {
  @TempDir Path directory;
  @AutoClose ForkedApp<Methods> app;

  @Test
  void appliesInPlaceEditAndAtomicRename() throws Exception {
    Path file =
        startApp(Files.writeString(directory.resolve("rules.conf"), formatBlockingRules("first")));

    Files.writeString(file, formatBlockingRules("later"));
    assertThat(app.jvm.err.awaitEntry("reloaded")).contains("first", "later");
    assertCallRejectedBy("later");

    app.reloadRules(file, formatBlockingRules("renamed"));
    assertCallRejectedBy("renamed");
  }

  @Test
  void appliesConfigMapSymlinkSwap() throws Exception {
    publishConfigMap("first");
    startApp(
        Files.createSymbolicLink(directory.resolve("rules.conf"), Path.of("..data/rules.conf")));

    for (String version : List.of("second", "third")) {
      publishConfigMap(version);
      app.jvm.err.awaitEntry("reloaded");
      assertCallRejectedBy(version);
    }
  }

  @Test
  void watchesIncludedFile() throws Exception {
    Path included = Files.createDirectory(directory.resolve("teams")).resolve("orders.conf");
    Files.writeString(included, formatBlockingRules("first"));
    startApp(Files.writeString(directory.resolve("rules.conf"), "include \"teams/orders.conf\""));

    Files.writeString(included, formatBlockingRules("later"));
    app.jvm.err.awaitEntry("reloaded");
    assertCallRejectedBy("later");

    Files.delete(included);
    assertReloadRejectedAndRuleStillApplies("later");
  }

  @Test
  void invalidEmptyOrMissingFileKeepsRulesAndLogsOneErrorEach() throws Exception {
    Path file =
        startApp(Files.writeString(directory.resolve("rules.conf"), formatBlockingRules("first")));

    Files.writeString(file, formatBlockingRules("later").replace("0/s", "fast"));
    assertReloadRejectedAndRuleStillApplies("first");
    Files.writeString(file, "");
    assertReloadRejectedAndRuleStillApplies("first");
    Files.delete(file);
    assertReloadRejectedAndRuleStillApplies("first");

    app.reloadRules(file, "rules {}");
    assertThat(app.remote.placeOrder("ann", Outcome.SUCCEED)).isEqualTo("placed for ann");
  }

  private Path startApp(Path file) throws Exception {
    var arguments =
        ForkedApp.buildArguments(List.of(Jvm.createAgentOption(file)), MethodCaller.class);
    app = new ForkedApp<>(Jvm.start(Jdk.JDK_17, directory, Map.of(), arguments), Methods.class);
    return file;
  }

  /**
   * Mimics the kubelet: writes a new directory, then renames a symlink to it over the old symlink.
   */
  private void publishConfigMap(String version) throws IOException {
    Path data = Files.createDirectory(directory.resolve(".." + version));
    Files.writeString(data.resolve("rules.conf"), formatBlockingRules(version));
    Path link = Files.createSymbolicLink(directory.resolve("..data_tmp"), data.getFileName());
    Files.move(link, directory.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }

  private static String formatBlockingRules(String ruleName) {
    return "rules { "
        + ruleName
        + " { method = com.example.fixture.method.Orders.place, limit = 0/s } }";
  }

  private void assertReloadRejectedAndRuleStillApplies(String ruleName)
      throws InterruptedException {
    assertThat(app.jvm.err.awaitEntry("reload rejected")).startsWith("[ERROR]");
    assertCallRejectedBy(ruleName);
  }

  private void assertCallRejectedBy(String ruleName) {
    assertThatThrownBy(() -> app.remote.placeOrder("ann", Outcome.SUCCEED))
        .hasMessageStartingWith("rule '" + ruleName + "' rejected");
  }
}
