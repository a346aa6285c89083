package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.RulesWatcher.Listener;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.RuleSet;
import dev.weir.time.PeriodicThread;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RulesWatcherTest extends AbstractRulesFileTest implements RulesWatcher.Listener {
  private static final long DEBOUNCE_MILLIS = 200;

  private final BlockingQueue<String> notifications = new LinkedBlockingQueue<>();
  private RulesWatcher watcher;
  private long nowMillis;

  @Override
  public void onRulesChanged(RuleSet rules) {
    notifications.add(rules.rules.get(0).name);
  }

  @Override
  public void onRulesRejected(InvalidRulesException exception) {
    notifications.add("rejected");
  }

  private static String createRuleText(String name) {
    return "rules." + name + " { inbound = /a, limit = 1/s }";
  }

  @BeforeEach
  void readInitialRules() throws InvalidRulesException {
    watcher = new RulesWatcher(directory.file, DEBOUNCE_MILLIS, this);
    directory.read(createRuleText("a"));
  }

  private void poll(int pollCount) {
    for (int i = 0; i < pollCount; i++) {
      nowMillis += DEBOUNCE_MILLIS / 2;
      watcher.poll(nowMillis);
    }
  }

  private void writeAndPoll(String name, String text) {
    directory.write(name, text);
    poll(10);
  }

  @Test
  void detectsEditWithSameSizeAndModificationTime() throws IOException {
    FileTime time = Files.getLastModifiedTime(directory.file.getPath());
    Files.setLastModifiedTime(directory.write("rules.conf", createRuleText("b")), time);
    poll(10);
    assertThat(notifications).containsExactly("b");
  }

  @Test
  void detectsAtomicRename() throws IOException {
    Files.move(
        directory.write("new", createRuleText("b")),
        directory.file.getPath(),
        StandardCopyOption.ATOMIC_MOVE);
    poll(10);
    assertThat(notifications).containsExactly("b");
  }

  @Test
  void detectsConfigMapSymlinkSwap() throws IOException {
    Files.delete(directory.file.getPath());
    Files.createSymbolicLink(directory.file.getPath(), Path.of("..data/rules.conf"));
    for (String version : List.of("b", "c")) {
      directory.write(version + "/rules.conf", createRuleText(version));
      Path link = Files.createSymbolicLink(tempDirectory.resolve("..data_tmp"), Path.of(version));
      Files.move(link, tempDirectory.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
      poll(10);
    }
    assertThat(notifications).containsExactly("b", "c");
  }

  @Test
  void debouncesUntilContentIsStable() {
    for (String text : List.of("", "rules.b {", createRuleText("b"))) {
      directory.write("rules.conf", text);
      poll(2);
    }
    assertThat(notifications).isEmpty();
    poll(1);
    assertThat(notifications).containsExactly("b");
  }

  @Test
  void ignoresRewriteWithSameContent() {
    writeAndPoll("rules.conf", createRuleText("a"));
    directory.write("rules.conf", "");
    poll(1);
    writeAndPoll("rules.conf", createRuleText("a"));
    assertThat(notifications).isEmpty();
  }

  @Test
  void reportsEachInvalidContentOnceAndThenTheFix() throws IOException {
    writeAndPoll("rules.conf", "rules {");
    writeAndPoll("rules.conf", "rules {");
    Files.delete(directory.file.getPath());
    poll(10);
    writeAndPoll("rules.conf", createRuleText("a"));
    assertThat(notifications).containsExactly("rejected", "rejected", "a");
  }

  @Test
  void watchesIncludesOfLastRead() {
    writeAndPoll("rules.conf", "include \"more.conf\"");
    writeAndPoll("more.conf", createRuleText("b"));
    writeAndPoll("more.conf", createRuleText("c"));
    writeAndPoll("rules.conf", createRuleText("d"));
    writeAndPoll("more.conf", createRuleText("e"));
    assertThat(notifications).containsExactly("rejected", "b", "c", "d");
  }

  @Test
  void debouncesNewInclude() {
    directory.write("more.conf", "rules.b {");
    directory.write("rules.conf", "include \"more.conf\"");
    poll(3);
    writeAndPoll("more.conf", createRuleText("b"));
    assertThat(notifications).containsExactly("b");
  }

  @Test
  void reloadsAfterInvalidInitialRead() {
    assertThat(directory.readErrors("rules {")).hasSize(1);
    poll(10);
    writeAndPoll("rules.conf", createRuleText("b"));
    assertThat(notifications).containsExactly("b");
  }

  @Test
  @Timeout(60)
  void continuesAfterListenerExceptionAndInterrupt() throws InterruptedException {
    Listener throwingListener =
        new Listener() {
          @Override
          public void onRulesChanged(RuleSet rules) {
            notifications.add("changed to " + rules.rules.size());
            Thread.currentThread().interrupt();
            throw new IllegalStateException();
          }

          @Override
          public void onRulesRejected(InvalidRulesException exception) {}
        };
    directory.write("rules.conf", "rules {}");
    PeriodicThread watcherThread = new RulesWatcher(directory.file, 2, throwingListener).start();
    try {
      assertThat(notifications.take()).isEqualTo("changed to 0");
      directory.write("rules.conf", createRuleText("b"));
      assertThat(notifications.take()).isEqualTo("changed to 1");
    } finally {
      watcherThread.stop();
    }
  }
}
