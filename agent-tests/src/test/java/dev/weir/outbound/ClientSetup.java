package dev.weir.outbound;

import com.example.fixture.outbound.Client;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The configuration of one run of the contract. Runs in one test class with the same JDK and
 * libraries share a JVM.
 */
record ClientSetup(
    Class<? extends Client> clientClass,
    Jdk jdk,
    boolean tls,
    List<Libraries> libraries,
    Map<String, String> skipReasons) {

  static ClientSetup of(Class<? extends Client> clientClass, Jdk jdk, Libraries... libraries) {
    return new ClientSetup(clientClass, jdk, false, List.of(libraries), Map.of());
  }

  ClientSetup withTls() {
    return new ClientSetup(clientClass, jdk, true, libraries, skipReasons);
  }

  /**
   * Skips the test method {@code testName}, which the client cannot pass for the given {@code
   * reason}.
   */
  ClientSetup withSkippedTest(String testName, String reason) {
    var updatedReasons = new HashMap<>(skipReasons);
    updatedReasons.put(testName, reason);
    return new ClientSetup(clientClass, jdk, tls, libraries, updatedReasons);
  }
}
