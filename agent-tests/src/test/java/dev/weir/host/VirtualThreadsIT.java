package dev.weir.host;

import static dev.weir.harness.Jdk.JDK_21;
import static dev.weir.harness.Jdk.JDK_25;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import java.util.List;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/**
 * Tests guarded calls on virtual threads. With one carrier thread, a pinned thread that waits for
 * another would deadlock.
 */
class VirtualThreadsIT extends HostSuite {
  private static final String SINGLE_CARRIER_OPTION = "-Djdk.virtualThreadScheduler.maxPoolSize=1";
  private static final String RECORD_PINNING_OPTION =
      "-XX:StartFlightRecording:filename=pins.jfr,settings=none,+jdk.VirtualThreadPinned#enabled=true"
          + ",+jdk.VirtualThreadPinned#threshold=0ms,+jdk.VirtualThreadPinned#stackTrace=true";

  @OnJdks(value = JDK_21, soak = JDK_25)
  void neitherWaitingNorClassInitializationPinsCarrier(Jdk jdk) throws Exception {
    startScriptedApp(
        jdk, SINGLE_CARRIER_OPTION, RECORD_PINNING_OPTION, "-Xlog:jfr+startup=off", AGENT_OPTION);
    jvm.err.awaitEntry("sharing limits through");

    assertThat(sendCommand("OnVirtualThreads 1 PinCarrier ok")).isEqualTo("ok");
    assertThat(sendCommand("OnVirtualThreads 200 MethodCall queued")).isEqualTo("ok");
    assertThat(sendCommand("OnVirtualThreads 200 MethodCall hang")).isEqualTo("spare for hang");
    assertThat(sendCommand("OnVirtualThreads 200 MethodCall ann"))
        .isEqualTo(REJECTION_EXCEPTION + ", ann");
    assertThat(sendCommand("OnVirtualThreads 200 MethodCall broken")).contains("IOException");
    assertThat(sendCommand("OnVirtualThreads 1 MethodCall flaky")).isEqualTo("ok");
    assertThat(sendCommand("OnVirtualThreads 20 UrlConnectionCall hang")).isEqualTo("spare");
    assertThat(sendCommand("OnVirtualThreads 20 JdkClient hang")).isEqualTo("spare");
    assertThat(sendCommand("OnVirtualThreads 2 SqlCall hang")).isEqualTo("57014");
    exitAndAssertSuccess();

    List<String> pinnedStacks =
        RecordingFile.readAllEvents(directory.resolve("pins.jfr")).stream()
            .map(VirtualThreadsIT::formatStackTrace)
            .toList();
    assertThat(pinnedStacks).anyMatch(stack -> stack.contains("PinCarrier.<clinit>"));
    assertThat(pinnedStacks).filteredOn(stack -> stack.contains("dev.weir.")).isEmpty();
  }

  @OnJdks(value = JDK_25, soak = JDK_21)
  void hundredThousandVirtualThreadsLeakNoHeap(Jdk jdk) throws Exception {
    startScriptedApp(jdk, "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", AGENT_OPTION);
    assertFeaturesWork();
    assertThat(sendCommand("OnVirtualThreads 100000 MethodCall busy")).isEqualTo("ok");
    long initialHeapBytes = Long.parseLong(sendCommand("MeasureHeap used"));

    assertThat(sendCommand("OnVirtualThreads 100000 MethodCall busy")).isEqualTo("ok");

    // Leaking even the smallest object per thread would add 1.6 MB.
    assertThat(Long.parseLong(sendCommand("MeasureHeap used")) - initialHeapBytes)
        .isLessThan(1_000_000);
  }

  private static String formatStackTrace(RecordedEvent pinnedEvent) {
    return pinnedEvent.getStackTrace().getFrames().stream()
        .map(frame -> frame.getMethod().getType().getName() + "." + frame.getMethod().getName())
        .collect(Collectors.joining("\n"));
  }
}
